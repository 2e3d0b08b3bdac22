<?xml version="1.0" encoding="UTF-8"?>
<entity-mappings xmlns="https://jakarta.ee/xml/ns/persistence/orm" version="3.1">
  <entity class="dev.stampede.behaviour.mappings.JpaApp$Voucher" name="Voucher" access="FIELD">
    <attributes>
      <id name="id"/>
      <basic name="code"/>
    </attributes>
  </entity>
</entity-mappings>
