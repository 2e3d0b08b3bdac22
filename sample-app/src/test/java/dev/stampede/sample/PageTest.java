package dev.stampede.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Stampede;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import tools.jackson.databind.JsonNode;

/** The page in headless Chromium. It leaves screenshots in {@code target}. */
@Tag("tools")
class PageTest {

    @AutoClose
    private static final Instance shop = new Instance(
            "spring.datasource.hikari.connection-timeout=120000",
            "stampede.caches.products.ttl=1h",
            "stampede.caches.listings.ttl=1h",
            "stampede.caches.pages.ttl=1h");

    @AutoClose
    private static final Browser browser = new Browser();

    @Test
    void theButtonRunsBothHerdsAndThePageShowsWhatWasMeasured() throws IOException {
        openWithFreshResults(1152, 960);
        browser.takeLog();

        browser.find("#release").click();

        browser.awaitText("#status", "30 callers sent 30 queries unprotected, and 1 with @Coalesced.");
        assertThat(browser.find("#unprotected .queries").getText()).isEqualTo("30");
        assertThat(browser.find("#coalesced .queries").getText()).isEqualTo("1");
        assertThat(browser.find("#progress").getDomProperty("value")).isEqualTo("1");
        assertThat(browser.all("#coalesced .bar .sharing")).hasSize(29);
        assertBarsShareOneScale(shop.get("/herd").ok());
        assertThat(browser.find("#coalesced").getRect().y)
                .isEqualTo(browser.find("#unprotected").getRect().y);
        browser.awaitText("[data-meter='shop.trending.queries']", String.valueOf(shop.trendingQueries()));
        browser.awaitText("[data-meter$='joined']", String.valueOf(shop.meter("stampede.calls?tag=result:joined")));
        browser.awaitText("[data-meter$='active']", "0");
        assertThat(browser.takeLog()).isEmpty();
        browser.resize(1152, 1640);
        browser.find("#product [value='5']").click();
        browser.type("#price", "19.90", Keys.ENTER);
        browser.awaitSaved(5, 3);
        browser.screenshot("page.png");

        browser.open(shop.url("/"), 320, 1500);
        browser.awaitText("#coalesced .queries", "1");
        assertThat(browser.find("#coalesced").getRect().y)
                .isGreaterThan(browser.find("#unprotected").getRect().y);
        assertThat(browser.evaluate("document.documentElement.scrollWidth")).isEqualTo(320L);
        assertThat(browser.evaluate(
                        "[...document.querySelectorAll('button')].some(b => b.scrollHeight > b.clientHeight)"))
                .as("a label overflows its button")
                .isEqualTo(false);
        browser.screenshot("page-phone.png");
    }

    @Test
    void anEditShowsWhichResultsReloadedAndWhichStayed() {
        openWithFreshResults(1152, 960);

        browser.find("#product [value='6']").click();
        assertThat(browser.find("#name").getDomProperty("value")).isEqualTo("Oak vase");
        browser.type("#price", "3.50", Keys.ENTER);

        browser.awaitSaved(6, 2);
        assertThat(browser.texts(".evicted a")).containsExactly("/listings/2", "/pages/1");
        assertThat(browser.texts(".stayed a")).containsExactly("/listings/1", "/listings/3", "/pages/5", "/pages/9");
        assertThat(browser.texts(".edited :last-child")).containsExactly("3.50", "3.50");
    }

    @Test
    void aResultThatSomethingElseEvictsIsShownAsEvicted() throws SQLException {
        openWithFreshResults(1152, 960);

        // The page has made its first reading, and its edit waits for a connection.
        shop.withPoolExhausted(() -> {
            browser.find("#save").click();
            browser.awaitText("[data-meter$='pending']", "1");
            shop.bean(Stampede.class).evict("pages", 9L);
        });

        browser.awaitSaved(1, 3);
        assertThat(browser.texts(".evicted a")).containsExactly("/listings/1", "/pages/1", "/pages/9");
    }

    @Test
    void aNameStaysTextAndFitsAPhone() throws IOException {
        String name = "<b>Tea</b> &amp; <img src=x> " + "W".repeat(60);
        openWithFreshResults(320, 1500);
        browser.find("#product [value='12']").click();

        browser.type("#name", " ", Keys.ENTER);
        browser.awaitText("#edit-problem", "name must not be blank");
        browser.type("#name", name, Keys.ENTER);

        browser.awaitSaved(12, 2);
        assertThat(browser.find("#edit-problem").getText()).isEmpty();
        assertThat(browser.texts(".edited :first-child")).containsExactly(name, name);
        assertThat(browser.all(".result b, img")).isEmpty();
        assertThat(browser.evaluate("document.documentElement.scrollWidth")).isEqualTo(320L);
        browser.evaluate("document.getElementById('editor').scrollIntoView()");
        browser.screenshot("page-phone-edit.png");
        shop.send("PUT", "/products/12", "{\"name\":\"Copper bowl\",\"price\":19.99}")
                .ok();
    }

    @Test
    void theOutcomeOfAnEditStaysAfterOneThatWasRefused() {
        openWithFreshResults(1152, 960);
        // A hidden page does not poll, so the test decides when the results are read.
        browser.evaluate("void Object.defineProperty(document, 'hidden', {value: true})");
        browser.find("#product [value='7']").click();
        browser.type("#name", " ", Keys.ENTER);
        browser.awaitText("#edit-problem", "name must not be blank");
        browser.evaluate("""
                import('./editor.js').then(editor => {
                  const realFetch = window.fetch;
                  window.fetch = (...request) => new Promise(resolve => {
                    window.fetch = realFetch;
                    window.resumeReading = () => resolve(realFetch(...request));
                  });
                  window.editor = editor;
                  window.slowReading = editor.updateResults();
                })""");

        browser.type("#name", "Tin lamp", Keys.ENTER);
        String outcome = Browser.saved(7, 2, 0);
        browser.awaitText("#edit-status", outcome);

        browser.evaluate("resumeReading(), slowReading");
        assertThat(browser.find("#edit-status").getText()).isEqualTo(outcome);
        browser.evaluate("editor.updateResults()");
        assertThat(browser.find("#edit-status").getText()).isEqualTo(outcome);
        assertThat(browser.texts(".edited :first-child")).containsExactly("Tin lamp", "Tin lamp");
    }

    @Test
    void theStatusSaysWhichHerdFailedAndWhy() throws SQLException {
        try (Instance impatient = new Instance(
                "spring.datasource.hikari.connection-timeout=1000", "logging.level.dev.stampede.sample=error")) {
            browser.open(impatient.url("/"), 1152, 960);

            impatient.withPoolExhausted(() -> {
                browser.type("#size", "3", Keys.ENTER);
                String failed = "3 calls failed because the pool had no database connection to give in time.";
                browser.awaitText(
                        "#status",
                        "3 callers sent 0 queries unprotected, and 0 with @Coalesced. Unprotected, " + failed
                                + " With @Coalesced, " + failed);
            });
            assertThat(browser.all(".bar .failed")).hasSize(6);
        }
    }

    @Test
    void aRunStartedByKeyboardShowsProgressAndRefusesASecond() throws SQLException {
        openWithFreshResults(1152, 960);

        shop.withPoolExhausted(() -> {
            browser.type("#size", "3", Keys.ENTER);
            browser.awaitText("#status", "3 callers, unprotected…");
            assertThat(browser.find("#release").getDomAttribute("aria-disabled"))
                    .isEqualTo("true");
            browser.awaitText("[data-meter$='pending']", "1");

            browser.find("#release").sendKeys(Keys.ENTER);
            browser.awaitText("#problem", "A herd is already running. Try again when it ends.");
        });

        browser.awaitText("#status", "3 callers sent 3 queries unprotected, and 1 with @Coalesced.");
        assertThat(browser.find("#problem").getText()).isEmpty();
        assertThat(browser.find("#size").getAccessibleName()).isEqualTo("Callers");
        assertThat(browser.find("#coalesced .chart").getAccessibleName()).startsWith("Latencies of 3 calls");
    }

    /** Opens the page on results that have just been loaded. */
    private static void openWithFreshResults(int width, int height) {
        shop.bean(Stampede.class).clear();
        browser.open(shop.url("/"), width, height);
    }

    private static void assertBarsShareOneScale(JsonNode run) {
        String end = browser.find("#unprotected .axis span:last-child").getText();
        double axisMillis = Double.parseDouble(end.replaceAll(" .*", "")) * (end.endsWith("ms") ? 1 : 1000);
        for (String side : List.of("unprotected", "coalesced")) {
            var chart = browser.find("#" + side + " .bars").getRect();
            int drawn = browser.all("#" + side + " .bar > :last-child").stream()
                    .map(WebElement::getRect)
                    .mapToInt(bar -> bar.x + bar.width - chart.x)
                    .max()
                    .orElseThrow();
            double slowest = run.get(side).findValues("latencyMillis").stream()
                    .mapToDouble(JsonNode::asDouble)
                    .max()
                    .orElseThrow();
            assertThat(drawn - chart.width * slowest / axisMillis)
                    .as("pixels off, %s", side)
                    .isBetween(-4.0, 4.0);
        }
    }
}
