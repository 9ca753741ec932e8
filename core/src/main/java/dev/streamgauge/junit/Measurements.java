package dev.streamgauge.junit;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Lets the tests of one JVM measure one at a time, because tests that run in parallel would be in each other's figures. */
final class Measurements {
    private static final Lock TURN = new ReentrantLock(true);

    private Measurements() {}

    static <T> T inTurn(Supplier<T> measurement) {
        TURN.lock();
        try {
            return measurement.get();
        } finally {
            TURN.unlock();
        }
    }
}
