package dev.stampede.sample;

import static dev.stampede.sample.Instance.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium. */
final class Browser implements AutoCloseable {

    private final ChromeDriver chromium;

    Browser() {
        this("en-GB");
    }

    Browser(String locale) {
        ChromeOptions options = new ChromeOptions()
                .setBinary(Machine.program("chromium").toFile())
                .addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--hide-scrollbars")
                .addArguments("--disable-background-networking", "--disable-component-update", "--disable-sync")
                .addArguments("--lang=" + locale, "--accept-lang=" + locale)
                .addArguments(Machine.ROOT ? List.of("--no-sandbox") : List.of());
        // With the driver given, Selenium does not run its manager, which downloads drivers and reports usage.
        ChromeDriverService driver = new ChromeDriverService.Builder()
                .usingDriverExecutable(Machine.program("chromedriver").toFile())
                .withEnvironment(Map.of("LANGUAGE", locale.replace('-', '_')))
                .build();
        chromium = new ChromeDriver(driver, options);
        chromium.executeCdpCommand("Emulation.setLocaleOverride", Map.of("locale", locale));
    }

    /** Opens the page, and waits until it shows the application's results. */
    void open(String url, int width, int height) {
        resize(width, height);
        chromium.get(url);
        awaitText("#edit-status", "Change a product to see which of these results reload.");
    }

    void resize(int width, int height) {
        chromium.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 2, "mobile", false));
    }

    WebElement find(String selector) {
        return chromium.findElement(By.cssSelector(selector));
    }

    List<WebElement> all(String selector) {
        return chromium.findElements(By.cssSelector(selector));
    }

    List<String> texts(String selector) {
        return all(selector).stream().map(WebElement::getText).toList();
    }

    void awaitText(String selector, String expected) {
        await().untilAsserted(() -> assertThat(find(selector).getText()).isEqualTo(expected));
    }

    /** Waits until the page says that an edit is saved, and that no result had expired. */
    void awaitSaved(int product, int evicted) {
        awaitText("#edit-status", saved(product, evicted, 0));
    }

    static String saved(int product, int evicted, int expired) {
        return "Product %d is saved. Of these results, %d were evicted, %d had expired and %d stayed."
                .formatted(product, evicted, expired, 6 - evicted - expired);
    }

    /** Replaces what a field holds, as pasting does. */
    void paste(String selector, String text) {
        type(selector, "");
        chromium.executeCdpCommand("Input.insertText", Map.of("text", text));
    }

    /** Replaces what a field holds. */
    void type(String selector, CharSequence... keys) {
        find(selector).clear();
        find(selector).sendKeys(keys);
    }

    Object evaluate(String expression) {
        return chromium.executeScript("return " + expression);
    }

    /** Returns what the console has shown since this was last called. */
    List<LogEntry> takeLog() {
        return chromium.manage().logs().get(LogType.BROWSER).getAll();
    }

    void screenshot(String name) throws IOException {
        Files.write(Path.of("target", name), chromium.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        chromium.quit();
    }
}
