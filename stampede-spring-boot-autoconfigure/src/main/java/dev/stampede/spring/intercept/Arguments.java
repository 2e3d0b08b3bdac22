package dev.stampede.spring.intercept;

import dev.stampede.value.copy.CopyFailedException;
import dev.stampede.value.copy.Snapshot;
import dev.stampede.value.copy.UnshareableException;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of a call. They are the caller's own objects until they are {@link #keep kept} for a method that starts
 * later. A copy is made only when somebody asks for one.
 */
final class Arguments {

    private final @Nullable Object[] given;

    /** Null until they are kept. It covers the arguments that could change, with null for each that cannot be copied. */
    private final @Nullable Snapshot @Nullable [] snapshots;

    // The monitor guards these two.
    private @Nullable Object @Nullable [] copies;
    private boolean allCopied = true;

    Arguments(@Nullable Object[] given) {
        this(given, null);
    }

    private Arguments(@Nullable Object[] given, @Nullable Snapshot @Nullable [] snapshots) {
        this.given = given;
        this.snapshots = snapshots;
    }

    /**
     * Returns the arguments as they are now, or these if they are kept already.
     *
     * @param mutable the number of leading arguments that may change
     */
    Arguments keep(int mutable) {
        if (snapshots != null) {
            return this;
        }
        @Nullable Snapshot[] taken = new Snapshot[mutable];
        for (int i = 0; i < taken.length; i++) {
            try {
                taken[i] = Snapshot.take(given[i]);
            } catch (UnshareableException e) {
                // The method gets this argument as it is.
            }
        }
        return new Arguments(given.clone(), taken);
    }

    /** Returns the same arguments for another holder, which gets copies of its own if they are kept. */
    Arguments again() {
        return snapshots == null ? this : new Arguments(given, snapshots);
    }

    boolean areKept() {
        return snapshots != null;
    }

    /** Returns the same array each time. Unless they are kept, it is the call's own. */
    @Nullable
    Object[] get() {
        return snapshots == null ? given : copies(snapshots);
    }

    /** Returns false if the method would get an object that its caller can still change. */
    synchronized boolean arePrivate() {
        return get() != given && allCopied;
    }

    private synchronized @Nullable Object[] copies(@Nullable Snapshot[] from) {
        if (copies == null) {
            copies = given.clone();
            for (int i = 0; i < from.length; i++) {
                Snapshot snapshot = from[i];
                try {
                    copies[i] = snapshot == null ? given[i] : snapshot.get();
                    allCopied &= snapshot != null;
                } catch (CopyFailedException e) {
                    allCopied = false;
                }
            }
        }
        return copies;
    }
}
