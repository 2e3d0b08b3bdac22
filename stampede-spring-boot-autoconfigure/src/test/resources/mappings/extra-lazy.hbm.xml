<?xml version="1.0" encoding="UTF-8"?>
<!-- Hibernate 7 has no annotation for an extra lazy collection. -->
<hibernate-mapping xmlns="http://www.hibernate.org/xsd/orm/hbm" default-access="field">
  <class name="dev.stampede.behaviour.mappings.MappingsTest$Shelf" table="shelf">
    <id name="id"/>
    <set name="titles" table="shelf_titles" lazy="extra">
      <key column="shelf_id"/>
      <element column="title" type="string"/>
    </set>
  </class>
</hibernate-mapping>
