package dev.stampede.sample.herd;

import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotNull;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Starts the experiment and reports its progress. */
@RestController
class HerdController {

    record Herd(@NotNull @Min(2) @Max(200) Integer size) {}

    private final Experiment experiment;

    HerdController(Experiment experiment) {
        this.experiment = experiment;
    }

    @PostMapping("/herd")
    @ResponseStatus(HttpStatus.ACCEPTED)
    Run release(@RequestBody @Valid Herd herd) {
        if (!experiment.start(herd.size())) {
            throw new ResponseStatusException(
                    HttpStatus.CONFLICT, "A herd is already running. Try again when it ends.");
        }
        return experiment.latest();
    }

    @GetMapping("/herd")
    Run latest() {
        return experiment.latest();
    }
}
