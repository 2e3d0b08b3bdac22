package dev.stampede.manual;

public record Parcel(String id, String state) {}
