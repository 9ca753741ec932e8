package dev.streamgauge.internal.observer;

import dev.streamgauge.load.Observer;

/**
 * Marks an observer that is part of Streamgauge. Any other observer is the user's own code, which a stored plan cannot
 * recreate.
 */
@FunctionalInterface
public interface BuiltInObserver extends Observer {}
