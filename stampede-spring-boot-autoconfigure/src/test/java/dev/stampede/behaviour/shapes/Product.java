package dev.stampede.behaviour.shapes;

record Product(long id, String name) {}
