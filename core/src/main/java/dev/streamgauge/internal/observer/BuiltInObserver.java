package dev.streamgauge.internal.observer;

import dev.streamgauge.load.Observer;

/** Marks an observer that Streamgauge wrote. Any other observer is the user's own code, which a stored plan cannot bring back. */
@FunctionalInterface
public interface BuiltInObserver extends Observer {}
