package dev.stampede.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.stampede.Stampede;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

/** The editor saves what was typed, or says why not. Each test has a product of its own. */
@Tag("tools")
@ParameterizedClass
@ValueSource(strings = {"en-GB", "de-DE"})
class EditorTest {

    private static final String UNKNOWN =
            "The application did not answer, so the edit of product %d may not have been saved.";

    @AutoClose
    private static final Instance shop = livingFor("1h", 0);

    private static Browser browser;

    @Parameter
    String locale;

    @BeforeParameterizedClassInvocation
    static void startBrowser(String locale) {
        browser = new Browser(locale);
    }

    @AfterParameterizedClassInvocation
    static void stopBrowser() {
        browser.close();
    }

    @BeforeEach
    void resetTheProducts() {
        shop.database()
                .sql("update product set name = concat('Item ', id), price = 5")
                .update();
        shop.bean(Stampede.class).clear();
    }

    @Test
    void aDecimalCommaIsReadAsOneAndAnAmbiguousPriceIsRefused() {
        open(shop, 2);
        assertThat(browser.evaluate("navigator.language")).isEqualTo(locale);

        for (String ambiguous : List.of("1,990", "1.990", "1.234,50", "-3", "19,90 €")) {
            browser.type("#price", ambiguous, Keys.ENTER);
            browser.awaitText(
                    "#edit-problem", "Write the price as 19.90 or 19,90, with no sign and no thousands separator.");
            assertThat(browser.find("#price").getDomProperty("value")).isEqualTo(ambiguous);
        }
        assertThat(row(shop, 2)).isEqualTo("Item 2 5.00");

        browser.type("#price", "19,90", Keys.ENTER);
        browser.awaitSaved(2, 1);
        assertThat(row(shop, 2)).isEqualTo("Item 2 19.90");
    }

    @Test
    void aNameThatIsTooLongIsRefusedAndKept() {
        open(shop, 3);
        String name = "x".repeat(136);

        browser.paste("#name", name);
        browser.find("#save").click();

        browser.awaitText("#edit-problem", "name must have 100 characters at most");
        assertThat(browser.find("#name").getDomProperty("value")).isEqualTo(name);
        assertThat(row(shop, 3)).isEqualTo("Item 3 5.00");
    }

    @Test
    void anEditThatWasTypedBeforeARestartIsSavedToItsProduct() throws IOException {
        int port = Machine.freePort();
        try (Instance first = livingFor("1h", port)) {
            open(first, 7);
            browser.type("#name", "Typed before");
        }
        try (Instance second = livingFor("1h", port)) {
            browser.awaitText("#status", "The application has restarted.");
            browser.awaitText("#edit-status", "Change a product to see which of these results reload.");

            browser.find("#save").click();

            browser.awaitSaved(7, 2);
            assertThat(row(second, 7)).startsWith("Typed before ");
            assertThat(row(second, 1)).isEqualTo("Oak lamp 9.99");
        }
    }

    @Test
    void aRenameInAnotherTabOutlivesAChangeOfThePrice() {
        open(shop, 4);
        try (Browser otherTab = new Browser(locale)) {
            otherTab.open(shop.url("/"), 1152, 960);
            otherTab.find("#product [value='4']").click();
            otherTab.type("#name", "Renamed", Keys.ENTER);
            otherTab.awaitSaved(4, 1);
        }

        browser.type("#price", "7", Keys.ENTER);

        browser.awaitSaved(4, 1);
        assertThat(row(shop, 4)).isEqualTo("Renamed 7.00");
        assertThat(browser.find("#name").getDomProperty("value")).isEqualTo("Renamed");
    }

    @Test
    void theWarningAboutASaveWithoutAnAnswerStaysUntilTheEditShows() {
        open(shop, 6);
        holdBackTheNextSave();

        browser.type("#name", "Late", Keys.ENTER);

        browser.awaitText("#edit-unknown", UNKNOWN.formatted(6));
        // The page has polled with success since.
        browser.awaitText("#edit-status", "Change a product to see which of these results reload.");
        browser.evaluate("import('./editor.js').then(editor => editor.updateResults())");
        assertThat(browser.find("#edit-unknown").getText()).isEqualTo(UNKNOWN.formatted(6));

        browser.evaluate("void deliverTheSave()");
        browser.awaitText("#edit-unknown", "The edit of product 6 was saved after all.");
        assertThat(row(shop, 6)).isEqualTo("Late 5.00");
    }

    @Test
    void aRestartSettlesASaveWithoutAnAnswer() throws IOException {
        int port = Machine.freePort();
        try (Instance first = livingFor("1h", port)) {
            open(first, 8);
            holdBackTheNextSave();
            browser.type("#name", "Lost", Keys.ENTER);
            browser.awaitText("#edit-unknown", UNKNOWN.formatted(8));
        }
        try (Instance second = livingFor("1h", port)) {
            browser.awaitText(
                    "#edit-unknown", "The application has restarted without the edit of product 8. Save it again.");

            browser.find("#save").click();

            browser.awaitSaved(8, 2);
            assertThat(row(second, 8)).startsWith("Lost ");
        }
    }

    @Test
    void expiryBeforeOrDuringAnEditIsToldApartFromEviction() throws SQLException {
        try (Instance brief = livingFor("5s", 0)) {
            open(brief, 6);
            List<String> times = browser.texts(".result time");
            awaitExpiry(brief);

            browser.type("#price", "1", Keys.ENTER);

            browser.awaitText("#edit-status", Browser.saved(6, 2, 4));
            assertThat(browser.texts(".evicted a")).containsExactly("/listings/2", "/pages/1");
            assertThat(browser.texts(".result time")).doesNotContainAnyElementsOf(times);

            // As during a large run, the edit waits for a connection until all six have expired.
            brief.withPoolExhausted(() -> {
                browser.type("#price", "2", Keys.ENTER);
                awaitExpiry(brief);
            });
            browser.awaitText("#edit-status", Browser.saved(6, 0, 6));
        }
    }

    @Test
    void aChangeBehindTheCachesBackIsFoundAndMended() throws IOException {
        try (Instance verifying = new Instance(Instance.VERIFY + "100%")) {
            browser.open(verifying.url("/"), 1152, 960);

            browser.find("#bypass").click();

            browser.awaitText("#verify-steps", """
                    The cache holds the price 99.99.
                    Plain SQL raises it to 100.99, and evicts nothing.
                    The next call is a hit, and gives the old price 99.99.
                    Stampede runs Shop.product(long) again, finds that result.price differs, and evicts the entry.
                    Now a call gives 100.99.""");
            assertThat(verifying.meter("stampede.verifications?tag=result:mismatch"))
                    .isEqualTo(1);
            browser.screenshot("page-verify.png");
        }
    }

    private static Instance livingFor(String ttl, int port) {
        return new Instance(
                port,
                "stampede.defaults.jitter=0s",
                "stampede.caches.products.ttl=1h",
                "stampede.caches.listings.ttl=" + ttl,
                "stampede.caches.pages.ttl=" + ttl);
    }

    private static void open(Instance instance, int product) {
        browser.open(instance.url("/"), 1152, 960);
        browser.find("#product [value='" + product + "']").click();
    }

    /** Fails the page's next PATCH as a lost connection does, and keeps the request for a later delivery. */
    private static void holdBackTheNextSave() {
        browser.evaluate("""
                void (realFetch => window.fetch = (path, options) => {
                  if (options.method !== 'PATCH') {
                    return realFetch(path, options);
                  }
                  window.fetch = realFetch;
                  window.deliverTheSave = () => realFetch(path, options);
                  return Promise.reject(new TypeError('Failed to fetch'));
                })(window.fetch.bind(window))""");
    }

    private static void awaitExpiry(Instance instance) {
        for (String path : browser.texts(".result a")) {
            String entry = "/actuator/stampede" + path.replaceFirst("/(\\d)", "?key=$1");
            Instance.await()
                    .until(() -> instance.get(entry)
                                    .ok()
                                    .at("/entries/0/expiresInMillis")
                                    .asLong(-1)
                            < 0);
        }
    }

    private static String row(Instance instance, int id) {
        return instance.database()
                .sql("select concat(name, ' ', price) from product where id = ?")
                .param(id)
                .query(String.class)
                .single();
    }
}
