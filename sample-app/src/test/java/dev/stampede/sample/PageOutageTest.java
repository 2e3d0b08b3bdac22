package dev.stampede.sample;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** What the page says when the application's process hangs, stops or restarts during a run. */
@Tag("tools")
class PageOutageTest {

    private static final String RUNNING = "3 callers, unprotected…";
    private static final String ENDED = "3 callers sent 3 queries unprotected, and 1 with @Coalesced.";
    private static final String UNCONFIRMED = "The application did not answer, so the herd may not have been released.";

    @AutoClose
    private static final Browser browser = new Browser();

    @AutoClose
    private ShopProcess shop;

    private int port;

    @BeforeEach
    void editAProductAndStartARunThatCannotEnd() throws IOException {
        port = Machine.freePort();
        shop = new ShopProcess(port);
        browser.open("http://127.0.0.1:" + port, 1152, 960);
        browser.type("#name", "Edited", Keys.ENTER);
        browser.awaitSaved(1, 2);
        shop.togglePool();
        browser.awaitText("[data-meter$='active']", "10");
        browser.type("#size", "3", Keys.ENTER);
        browser.awaitText("#status", RUNNING);
    }

    @Test
    void aHangIsShownAndTheRunGoesOnAfterIt() throws Exception {
        shop.signal("STOP");

        browser.awaitText(
                "#status", "The application has not answered for 5 seconds or more. The state of the run is unknown.");
        browser.find("#release").click();
        browser.awaitText("#problem", UNCONFIRMED);
        assertThat(browser.find("#offline").isDisplayed()).isTrue();
        browser.screenshot("page-hang.png");

        shop.signal("CONT");

        browser.awaitText("#status", RUNNING);
        assertThat(browser.find("#problem").getText()).isEmpty();
        browser.awaitText("#offline", "");
        shop.togglePool();
        browser.awaitText("#status", ENDED);
    }

    @Test
    void aStopIsShownAndARestartSaysThatTheRunIsLost() throws Exception {
        shop.kill();

        browser.awaitText("#status", "The application cannot be reached. The state of the run is unknown.");
        browser.find("#save").click();
        browser.awaitText("#edit-problem", "The application did not answer, so the edit was not sent.");
        browser.find("#release").click();
        browser.awaitText("#problem", UNCONFIRMED);
        browser.resize(320, 700);
        browser.screenshot("page-stop.png");

        shop = new ShopProcess(port);

        browser.awaitText("#status", "The application has restarted, and the run that was under way is lost.");
        assertThat(browser.texts("#problem, #edit-problem"))
                .containsExactly("", "The application did not answer, so the edit was not sent.");
        // The new process has a new database.
        browser.awaitText("#edit-status", "Change a product to see which of these results reload.");
        assertThat(browser.find("#listings li :first-child").getText()).isEqualTo("Oak lamp");
        assertThat(browser.texts(".verdict")).containsOnly("");
        browser.find("#release").click();
        browser.awaitText("#status", ENDED);
    }
}
