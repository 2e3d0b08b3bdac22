package dev.stampede.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A mutable bean of ten fields, one of them a list of five beans. */
public final class Customer {

    /** A mutable bean, which also serves as a key. */
    public static final class Address {
        public long id;
        public String street;
        public String city;

        Address(long id, String street, String city) {
            this.id = id;
            this.street = street;
            this.city = city;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Address that
                    && id == that.id
                    && street.equals(that.street)
                    && city.equals(that.city);
        }

        @Override
        public int hashCode() {
            return 31 * (31 * Long.hashCode(id) + street.hashCode()) + city.hashCode();
        }
    }

    public long id;
    public String name = "";
    public String email = "";
    public String phone = "";
    public String language = "";
    public int visits;
    public long points;
    public double discount;
    public boolean active;
    public List<Address> addresses;

    private Customer(long id, List<Address> addresses) {
        this.id = id;
        this.addresses = addresses;
    }

    static Customer of(long id) {
        Customer customer = new Customer(id, new ArrayList<>());
        customer.name = "Customer " + id;
        customer.email = id + "@example.com";
        customer.phone = "555-" + id;
        customer.language = "en";
        customer.visits = 12;
        customer.points = 3 * id;
        customer.discount = 0.05;
        customer.active = true;
        for (int i = 0; i < 5; i++) {
            customer.addresses.add(new Address(i, i + " Mill Lane", "Leeds"));
        }
        return customer;
    }

    static List<Customer> hundredFrom(long id) {
        List<Customer> customers = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            customers.add(of(id + i));
        }
        return customers;
    }

    static List<Customer> copy(List<Customer> customers) {
        List<Customer> copies = new ArrayList<>(customers.size());
        for (Customer customer : customers) {
            copies.add(customer.copy());
        }
        return copies;
    }

    Customer copy() {
        Customer copy = new Customer(id, new ArrayList<>(addresses.size()));
        copy.name = name;
        copy.email = email;
        copy.phone = phone;
        copy.language = language;
        copy.visits = visits;
        copy.points = points;
        copy.discount = discount;
        copy.active = active;
        for (Address address : addresses) {
            copy.addresses.add(new Address(address.id, address.street, address.city));
        }
        return copy;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Customer that && fields().equals(that.fields());
    }

    @Override
    public int hashCode() {
        return Objects.hashCode(fields());
    }

    private List<Object> fields() {
        return List.of(id, name, email, phone, language, visits, points, discount, active, addresses);
    }
}
