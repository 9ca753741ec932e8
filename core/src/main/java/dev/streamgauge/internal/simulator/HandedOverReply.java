package dev.streamgauge.internal.simulator;

import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes one reply through a simulated prefill worker, which writes its first token, and then through a decode worker. The handover itself takes no time. */
final class HandedOverReply {
    final Generation generation;
    private final ParsedRequest request;
    private final SimulatedWorker prefiller;
    private final Supplier<SimulatedWorker> decoders;
    private @Nullable SimulatedWorker decoder;
    private long handedOverNanos;
    private long decodeQueueNanos;

    HandedOverReply(
            ParsedRequest request,
            SimulatedWorker prefiller,
            Supplier<SimulatedWorker> decoders,
            Function<Consumer<Generation>, Generation> generator) {
        this.request = request;
        this.prefiller = prefiller;
        this.decoders = decoders;
        this.generation = generator.apply(this::ended);
    }

    private void ended(Generation reply) {
        if (decoder != null) {
            decoder.metrics.answered(
                    request, request.outputTokens(), decodeQueueNanos, 0, reply.decodeNanos() - decodeQueueNanos);
        }
    }

    Sequence prefill() {
        return new Sequence() {
            @Override
            public int promptTokens() {
                return generation.promptTokens();
            }

            @Override
            public void scheduled() {
                generation.scheduled();
            }

            @Override
            public void generate(int tokens) {
                SimulatedWorker next = decoders.get();
                decoder = next;
                generation.generate(1);
                prefiller.metrics.answered(request, 1, generation.queueNanos(), generation.prefillNanos(), 0);
                handedOverNanos = System.nanoTime();
                next.engine.accept(decode());
            }

            @Override
            public boolean isFinished() {
                return decoder != null || generation.isFinished();
            }
        };
    }

    private Sequence decode() {
        return new Sequence() {
            @Override
            public int promptTokens() {
                return 0;
            }

            @Override
            public long contextTokens() {
                return generation.contextTokens();
            }

            @Override
            public void scheduled() {
                decodeQueueNanos = System.nanoTime() - handedOverNanos;
            }

            @Override
            public void generate(int tokens) {
                generation.generate(tokens);
            }

            @Override
            public boolean isFinished() {
                return generation.isFinished();
            }
        };
    }
}
