package com.example.shop;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import org.springframework.context.ApplicationContext;
import org.springframework.stereotype.Component;

/** The meters and the endpoint, over HTTP. It fetches its bean late, to see what exists before a lazy one does. */
@Component("actuator")
record ActuatorCheck(ApplicationContext context) implements Check {

    @Override
    public void run() throws Exception {
        String misses = "metrics/stampede.calls?tag=name:offers.offer&tag=result:miss";
        shows(misses, "\"value\":0.0");
        Offers offers = context.getBean(Offers.class);
        offers.offer(20).join();
        shows(misses, "\"value\":1.0");
        shows("stampede", "\"offers.offer\"");

        for (String eviction : new String[] {"stampede/offers.offer?key=20", "stampede/offers.offer"}) {
            ProductRepository.takeLoads();
            Check.equal(eviction, 204, send("DELETE", eviction).statusCode());
            offers.offer(20).join();
            Check.equal("loads after " + eviction, 1, ProductRepository.takeLoads());
        }
    }

    private void shows(String path, String text) throws Exception {
        String body = send("GET", path).body();
        Check.equal(text + " in " + body, true, body.contains(text));
    }

    private HttpResponse<String> send(String method, String path) throws Exception {
        String port = context.getEnvironment().getRequiredProperty("local.server.port");
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/" + path))
                .method(method, BodyPublishers.noBody())
                .build();
        return HttpClient.newHttpClient().send(request, BodyHandlers.ofString());
    }
}
