# The tests are written for Boot 4, which moved the annotations of the slices.
s/boot\.data\.jpa\.test\.autoconfigure/boot.test.autoconfigure.orm.jpa/
s/boot\.data\.redis\.test\.autoconfigure/boot.test.autoconfigure.data.redis/
s/boot\.jdbc\.test\.autoconfigure/boot.test.autoconfigure.jdbc/
s/boot\.webmvc\.test\.autoconfigure/boot.test.autoconfigure.web.servlet/
