package dev.stampede.core.execution;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Limits the background refreshes that run at once, and lets a shutdown wait for them. */
public final class BackgroundRefreshes {

    /** This is less than {@link #MOST}, so that one name whose loads hang does not stop the others' refreshes. */
    public static final int MOST_OF_A_NAME = 32;

    private static final int MOST = 128;
    private static final int DRAIN_SECONDS = 5;

    private final Semaphore places = new Semaphore(MOST);
    private volatile boolean draining;

    /** Takes a place, here and among those of the refresh's name, if both are free. */
    public boolean tryStart(Semaphore placesOfName) {
        if (draining || !placesOfName.tryAcquire()) {
            return false;
        }
        if (places.tryAcquire()) {
            return true;
        }
        placesOfName.release();
        return false;
    }

    /** Gives both places back. */
    public void end(Semaphore placesOfName) {
        placesOfName.release();
        places.release();
    }

    /** Starts no more refreshes, and waits a few seconds for those that are running. */
    public void drain() throws InterruptedException {
        draining = true;
        if (places.tryAcquire(MOST, DRAIN_SECONDS, TimeUnit.SECONDS)) {
            places.release(MOST);
        }
    }

    /** Undoes {@link #drain}. */
    public void resume() {
        draining = false;
    }
}
