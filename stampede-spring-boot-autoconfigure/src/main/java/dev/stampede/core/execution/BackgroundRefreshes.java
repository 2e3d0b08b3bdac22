package dev.stampede.core.execution;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Limits the background refreshes that run at once, and lets a shutdown wait for them. */
public final class BackgroundRefreshes {

    /** This is less than {@link #MOST}, so that one name whose loads hang does not stop the others' refreshes. */
    private static final int MOST_OF_A_NAME = 32;

    private static final int MOST = 128;
    private static final int DRAIN_SECONDS = 5;

    private final Semaphore places = new Semaphore(MOST);
    private volatile boolean draining;

    /** The share of one name. */
    public final class OfName {
        private final Semaphore own = new Semaphore(MOST_OF_A_NAME);

        /** Returns whether the application is stopping, or has stopped. */
        public boolean isDraining() {
            return draining;
        }

        /** Takes a place, both of the name's and of the application's, if both are free. */
        public boolean tryStart() {
            if (draining || !own.tryAcquire()) {
                return false;
            }
            if (places.tryAcquire()) {
                return true;
            }
            own.release();
            return false;
        }

        /** Gives both places back. */
        public void end() {
            own.release();
            places.release();
        }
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
