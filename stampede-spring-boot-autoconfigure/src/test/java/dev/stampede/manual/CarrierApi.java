package dev.stampede.manual;

import java.util.Map;
import java.util.Set;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.service.annotation.GetExchange;

/** The HTTP client of a slow outside API. */
public interface CarrierApi {

    @GetExchange("/parcels/{id}")
    Parcel parcel(@PathVariable String id);

    /** Leaves out the ids that the carrier does not know. */
    @GetExchange("/parcels")
    Map<String, Parcel> parcels(@RequestParam Set<String> id);
}
