package dev.stampede.manual;

import dev.stampede.CacheHandle;
import dev.stampede.Stampede;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.HttpServerErrorException;
import org.springframework.web.client.ResourceAccessException;

@Service
@Transactional(propagation = Propagation.NOT_SUPPORTED)
public class Parcels {

    private final CarrierApi api;
    private final CacheHandle<String, Parcel> cache;

    public Parcels(CarrierApi api, Stampede stampede) {
        this.api = api;
        this.cache = stampede.handle("parcels", String.class, Parcel.class)
                .ttl(Duration.ofMinutes(1))
                .staleIfError(Duration.ofHours(1))
                .staleOn(List.of(ResourceAccessException.class, HttpServerErrorException.class))
                .build();
    }

    public Parcel find(String id) {
        return cache.get(id, this::fetch);
    }

    public Map<String, Parcel> findAll(List<String> ids) {
        return cache.getAll(ids, api::parcels);
    }

    private Parcel fetch(String id) {
        try {
            return api.parcel(id);
        } catch (HttpClientErrorException.NotFound e) {
            return null;
        }
    }
}
