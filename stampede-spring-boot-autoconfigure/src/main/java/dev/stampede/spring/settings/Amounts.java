package dev.stampede.spring.settings;

import static dev.stampede.spring.settings.SetupException.invalid;

import dev.stampede.core.store.Policy.Jitter;
import dev.stampede.core.store.Policy.Verification;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Pattern;
import org.springframework.format.annotation.DurationFormat.Style;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.util.unit.DataSize;

/** Reads the values of settings. A bare number is refused: Spring would take 60 for 60 ms, or 60 bytes. */
public final class Amounts {

    private static final Pattern BARE_NUMBER = Pattern.compile("[+-]?[0-9.]+");
    private static final Pattern COUNT = Pattern.compile("\\+?[0-9]{1,9}");
    private static final Pattern FRACTION = Pattern.compile("0?\\.[0-9]+");
    private static final Pattern PERCENTAGE = Pattern.compile("[0-9]+(\\.[0-9]+)?%");
    private static final Pattern PADDING = Pattern.compile("^\\h+|\\h+$|(?<=[0-9])\\h+(?=[A-Za-z%])");

    private Amounts() {}

    /** Reads a duration above zero. */
    public static Duration positiveDuration(String setting, String text) {
        Duration duration = duration(setting, text);
        if (duration.isZero()) {
            throw invalid(setting, text, "which leaves no time at all", "Use a duration above zero, such as 3s.");
        }
        return duration;
    }

    /** Reads a size above zero. */
    public static long bytes(String setting, String text) {
        String fix = "Use a whole number above zero with a unit (B, KB, MB or GB), such as 64MB.";
        String tidy = tidy(text).toUpperCase(Locale.ROOT);
        long bytes;
        try {
            bytes = DataSize.parse(tidy).toBytes();
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw invalid(setting, text, "which is not a size", fix);
        }
        if (bytes <= 0 || BARE_NUMBER.matcher(tidy).matches()) {
            throw invalid(setting, text, bytes <= 0 ? "which holds nothing" : "which has no unit", fix);
        }
        return bytes;
    }

    /** Reads a size that the heap can hold, or a share of the heap's maximum. */
    public static long shareOfHeap(String setting, String text) {
        String fix = "Use a share above 0% and below 100%, such as 20%, or a size such as 256MB.";
        long heap = Runtime.getRuntime().maxMemory();
        long bytes = text.contains("%") ? (long) ((double) heap * percent(text) / 100) : bytes(setting, text);
        if (bytes <= 0) {
            throw invalid(setting, text, "which is not a share of the heap", fix);
        }
        if (bytes >= heap) {
            throw invalid(setting, text, "which leaves no room in a heap of " + (heap >> 20) + "MB", fix);
        }
        return bytes;
    }

    /** Reads a switch in any of Spring's spellings. */
    public static boolean flag(String setting, String text) {
        return switch (text.trim().toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw invalid(setting, text, "which is neither on nor off", "Use true or false.");
        };
    }

    /** Reads a count within bounds. */
    public static int count(String setting, String text, int least, int most) {
        int count = COUNT.matcher(tidy(text)).matches() ? Integer.parseInt(tidy(text)) : -1;
        if (count < least || count > most) {
            throw invalid(
                    setting,
                    text,
                    "which is no count in range",
                    "Use a whole number from " + least + " to " + most + ".");
        }
        return count;
    }

    /** Reads a count, in which 0 stands for no limit. */
    static int limit(String setting, String text) {
        if (!COUNT.matcher(tidy(text)).matches()) {
            throw invalid(setting, text, "which is not a count", "Use a whole number, or 0 for no limit.");
        }
        return Integer.parseInt(tidy(text));
    }

    /** Reads a duration that is not negative. */
    static Duration duration(String setting, String text) {
        String tidy = tidy(text);
        if (BARE_NUMBER.matcher(tidy).matches() && !tidy.equals("0")) {
            throw invalid(setting, text, "which has no unit", "Add one (ms, s, m, h or d), as in 500ms or 60s.");
        }
        String fix =
                "Use a whole number with a unit (ms, s, m, h or d), such as 500ms, 60s or 5m, or a form like PT1M.";
        if (tidy.isEmpty()) {
            throw invalid(setting, text, "which is empty", fix);
        }
        Duration duration;
        try {
            duration = DurationFormatterUtils.detectAndParse(tidy);
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw invalid(setting, text, "which is not a duration", fix);
        }
        if (duration.isNegative()) {
            throw invalid(setting, text, "which is negative", "Use 0s or more.");
        }
        return duration;
    }

    static Jitter jitter(String setting, String text) {
        String tidy = tidy(text);
        if (FRACTION.matcher(tidy).matches()) {
            throw invalid(setting, text, "which has no unit", "Write a share such as 10%, or a duration such as 30s.");
        }
        if (!tidy.contains("%")) {
            return new Jitter(duration(setting, text), 0);
        }
        double percent = percent(text);
        if (percent < 0 || percent > 100) {
            throw invalid(
                    setting, text, "which is not a share of the ttl", "Use 0% to 100%, or a duration such as 30s.");
        }
        return new Jitter(Duration.ZERO, percent / 100);
    }

    static Verification verification(String setting, String text) {
        if (tidy(text).equalsIgnoreCase("strict")) {
            return Verification.STRICT;
        }
        double percent = percent(text);
        if (percent < 0 || percent > 100) {
            throw invalid(
                    setting,
                    text,
                    "which is not a share of the hits",
                    "Use 0% to 100%, such as 1% in production, or strict in tests.");
        }
        return new Verification(percent / 100, false);
    }

    /** Returns the value of a setting as a user would type it. */
    public static String print(Object value) {
        if (value instanceof Duration duration) {
            return duration.isZero() ? "0s" : DurationFormatterUtils.print(duration, Style.COMPOSITE);
        } else if (value instanceof Jitter jitter) {
            return jitter.share() > 0 ? percentage(jitter.share()) : print(jitter.fixed());
        } else if (value instanceof Verification verification) {
            return verification.strict() ? "strict" : percentage(verification.share());
        }
        return value.toString();
    }

    private static String percentage(double share) {
        return new BigDecimal(share * 100, MathContext.DECIMAL32)
                        .stripTrailingZeros()
                        .toPlainString() + "%";
    }

    /** Returns the number of a percentage, or -1 if the text is none. */
    private static double percent(String text) {
        String tidy = tidy(text);
        return PERCENTAGE.matcher(tidy).matches() ? Double.parseDouble(tidy.replace("%", "")) : -1;
    }

    private static String tidy(String text) {
        return PADDING.matcher(text.strip()).replaceAll("");
    }
}
