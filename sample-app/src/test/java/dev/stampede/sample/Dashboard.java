package dev.stampede.sample;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The queries of the Grafana dashboard, for one choice of its variables. Each choice is a regular expression. */
record Dashboard(String application, String instance, String name) {

    static final Dashboard ALL = new Dashboard(".*", ".*", ".*");

    private static final JsonNode JSON = JsonMapper.shared().readTree(Path.of("../docs/grafana/dashboard.json"));

    /** Returns the queries of each panel, by its title. */
    Map<String, List<String>> panels() {
        Map<String, List<String>> panels = new LinkedHashMap<>();
        for (JsonNode panel : JSON.get("panels")) {
            panels.put(
                    panel.get("title").asString(),
                    panel.get("targets")
                            .valueStream()
                            .map(target -> fill(target.get("expr")))
                            .toList());
        }
        return panels;
    }

    /** Returns the first query of a panel. */
    String query(String title) {
        return panels().get(title).get(0);
    }

    /** Returns a query with one series for each choice of a variable; Grafana's own function is not PromQL. */
    String choices(String variable) {
        JsonNode found = JSON.at("/templating/list")
                .valueStream()
                .filter(each -> each.get("name").asString().equals(variable))
                .findFirst()
                .orElseThrow();
        return fill(found.get("query")).replaceFirst("label_values\\((.+), (\\w+)\\)", "group by ($2) ($1)");
    }

    private String fill(JsonNode query) {
        return query.asString()
                .replace("$application", application)
                .replace("$instance", instance)
                .replace("$name", name)
                .replace("$__rate_interval", "10m")
                .replace("$__range", "1h");
    }
}
