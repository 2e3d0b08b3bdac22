package dev.stampede.sample;

import static dev.stampede.sample.Instance.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogType;
import tools.jackson.databind.JsonNode;

/** The page in headless Chromium. It leaves screenshots in {@code target}. */
@Tag("tools")
class PageTest {

    @AutoClose
    private static final Instance shop = new Instance("spring.datasource.hikari.connection-timeout=120000");

    private static ChromeDriver browser;

    @BeforeAll
    static void startBrowser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Machine.program("chromium").toFile())
                .addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--hide-scrollbars")
                .addArguments("--disable-background-networking", "--disable-component-update", "--disable-sync")
                .addArguments(Machine.ROOT ? List.of("--no-sandbox") : List.of());
        // With the driver given, Selenium does not run its manager, which downloads drivers and reports usage.
        ChromeDriverService driver = new ChromeDriverService.Builder()
                .usingDriverExecutable(Machine.program("chromedriver").toFile())
                .build();
        browser = new ChromeDriver(driver, options);
    }

    @AfterAll
    static void stopBrowser() {
        browser.quit();
    }

    @Test
    void theButtonRunsBothHerdsAndThePageShowsWhatWasMeasured() throws IOException {
        open(1152, 960);
        browser.manage().logs().get(LogType.BROWSER); // Reading empties the log.

        find("#release").click();

        awaitText("#status", "30 callers sent 30 queries unprotected, and 1 with @Coalesced.");
        assertThat(find("#unprotected .queries").getText()).isEqualTo("30");
        assertThat(find("#coalesced .queries").getText()).isEqualTo("1");
        assertThat(find("#progress").getDomProperty("value")).isEqualTo("1");
        assertThat(all("#coalesced .bar .sharing")).hasSize(29);
        assertBarsShareOneScale(shop.get("/herd").ok());
        assertThat(find("#coalesced").getRect().y)
                .isEqualTo(find("#unprotected").getRect().y);
        awaitText("[data-meter='shop.trending.queries']", String.valueOf(shop.trendingQueries()));
        awaitText("[data-meter$='joined']", String.valueOf(shop.meter("stampede.calls?tag=result:joined")));
        awaitText("[data-meter$='active']", "0");
        assertThat(browser.manage().logs().get(LogType.BROWSER).getAll()).isEmpty();
        screenshot("page.png");

        open(360, 1500);
        awaitText("#coalesced .queries", "1");
        assertThat(find("#coalesced").getRect().y)
                .isGreaterThan(find("#unprotected").getRect().y);
        assertThat(browser.executeScript("return document.documentElement.scrollWidth"))
                .isEqualTo(360L);
        screenshot("page-phone.png");
    }

    @Test
    void aRunStartedByKeyboardShowsProgressAndRefusesASecond() throws SQLException {
        open(1152, 960);

        shop.withPoolExhausted(() -> {
            find("#size").clear();
            find("#size").sendKeys("3", Keys.ENTER);
            awaitText("#status", "3 callers, unprotected…");
            assertThat(find("#release").getDomAttribute("aria-disabled")).isEqualTo("true");
            awaitText("[data-meter$='pending']", "1");

            find("#release").sendKeys(Keys.ENTER);
            awaitText("#problem", "A herd is already running. Try again when it ends.");
        });

        awaitText("#status", "3 callers sent 3 queries unprotected, and 1 with @Coalesced.");
        assertThat(find("#problem").getText()).isEmpty();
        assertThat(find("#size").getAccessibleName()).isEqualTo("Callers");
        assertThat(find("#coalesced .chart").getAccessibleName()).startsWith("Latencies of 3 calls");
    }

    private static void assertBarsShareOneScale(JsonNode run) {
        String end = find("#unprotected .axis span:last-child").getText();
        double axisMillis = Double.parseDouble(end.replaceAll(" .*", "")) * (end.endsWith("ms") ? 1 : 1000);
        for (String side : List.of("unprotected", "coalesced")) {
            var chart = find("#" + side + " .bars").getRect();
            int drawn = all("#" + side + " .bar > :last-child").stream()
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

    private static void open(int width, int height) {
        browser.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 2, "mobile", false));
        browser.get(shop.url("/"));
    }

    private static void screenshot(String name) throws IOException {
        Files.write(Path.of("target", name), browser.getScreenshotAs(OutputType.BYTES));
    }

    private static void awaitText(String selector, String expected) {
        await().untilAsserted(() -> assertThat(find(selector).getText()).isEqualTo(expected));
    }

    private static WebElement find(String selector) {
        return browser.findElement(By.cssSelector(selector));
    }

    private static List<WebElement> all(String selector) {
        return browser.findElements(By.cssSelector(selector));
    }
}
