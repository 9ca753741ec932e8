package dev.streamgauge.internal.supply;

import static dev.streamgauge.internal.plan.DatasetSettings.OVERFLOW;
import static dev.streamgauge.internal.plan.WorkloadSettings.*;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.control.AdapterFields;
import dev.streamgauge.internal.control.ServerInfo;
import dev.streamgauge.internal.control.ServerTokenizer;
import dev.streamgauge.internal.control.TokenizerChoice;
import dev.streamgauge.internal.dataset.BlockWriter;
import dev.streamgauge.internal.dataset.Conversation;
import dev.streamgauge.internal.dataset.ConversationFactory;
import dev.streamgauge.internal.dataset.ConversationSpec;
import dev.streamgauge.internal.measure.CacheHits;
import dev.streamgauge.internal.measure.RunAnnotations;
import dev.streamgauge.internal.plan.Seeds;
import dev.streamgauge.internal.protocol.Pooling;
import dev.streamgauge.internal.protocol.Protocol;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.spec.DatasetSpec;
import dev.streamgauge.internal.spec.WorkloadPart;
import dev.streamgauge.internal.trace.ReplayItems;
import dev.streamgauge.internal.trace.TraceSpec;
import dev.streamgauge.result.Finding;
import dev.streamgauge.workload.Dataset;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Tokenizer;
import dev.streamgauge.workload.WorkloadException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.rng.UniformRandomProvider;
import org.jspecify.annotations.Nullable;

/**
 * Turns a workload's dataset into {@link SessionTemplate}s. It handles every kind of dataset: single requests, batches
 * to embed or rerank, conversations and traces. It assigns LoRA adapters, has the server apply its chat template where
 * needed, and leaves out requests that are too long for a stated context length. It also reports the dataset's notes,
 * what was left out, and how much of the prompts is shared.
 */
public final class RequestFactory {
    /** A random dataset never ends, so a pass gives up after this many requests in a row were too long. */
    private static final int MAX_TOO_LONG_IN_A_ROW = 10_000;
    /** The rows that do not fit a context are the longest, so even a few of them are much of the work. */
    private static final double NOTABLE_SHARE_OF_TOKENS = 0.01;

    private final WorkloadPart workload;
    private final Protocol api;
    private final List<RequestEncoder> encoders;
    private final TokenizerChoice tokenizer;
    private final boolean serverTakesOnlyText;
    private final ServerTokenizer serverTokenizer;
    private final RunAnnotations annotations;
    private final int contextTokens;
    private final long textSalt;
    private final SharedPrefixes sharedPrefixes = new SharedPrefixes();
    private final List<ReplayItems> opened = new CopyOnWriteArrayList<>();

    /** {@code contextTokens} is 0 if it is not known. {@code textSalt} makes the text fresh, unless the workload states a seed. */
    public RequestFactory(
            WorkloadPart workload,
            ServerInfo server,
            TokenizerChoice tokenizer,
            ServerTokenizer serverTokenizer,
            int contextTokens,
            long textSalt,
            RunAnnotations annotations) {
        this.textSalt = textSalt;
        this.workload = workload;
        this.api = Protocols.of(workload);
        List<String> adapters = workload.get(ADAPTERS);
        this.encoders = adapters.isEmpty()
                ? List.of(new RequestEncoder(workload, server.model(), null, Map.of()))
                : adapters.stream()
                        .map(name -> new RequestEncoder(
                                workload, server.model(), name, AdapterFields.of(name, server, api, annotations)))
                        .toList();
        this.tokenizer = tokenizer;
        this.serverTokenizer = serverTokenizer;
        this.contextTokens = contextTokens;
        this.serverTakesOnlyText = server.takesOnlyText();
        this.annotations = annotations;
    }

    /** Starts one pass over the dataset. Only a pass with {@code reportsFindings} adds to the run's findings. */
    Iterator<? extends SessionTemplate> pass(long seed, boolean reportsFindings) {
        Dataset.Context context = new Context(seed, reportsFindings);
        Supplier<RequestEncoder> encoder = encodersIn(seed);
        if (workload.dataset() instanceof ConversationSpec spec) {
            return conversations(spec, context, encoder);
        }
        if (workload.dataset() instanceof TraceSpec trace) {
            return replay(trace, context, encoder, reportsFindings);
        }
        Iterator<Request> requests = ((DatasetSpec.Requests) workload.dataset()).requests(context);
        return api instanceof Pooling pooling
                ? batches(pooling, requests, encoder)
                : singleRequests(
                        requests,
                        context,
                        encoder,
                        reportsFindings && !workload.dataset().makesUpText());
    }

    /** Records how much of the prompts the dataset itself repeats, which a prefix cache is expected to hit. */
    public void describeSharedInput() {
        if (sharedPrefixes.share() > 0) {
            annotations.put(
                    CacheHits.SHARED_INPUT + (workload.name().isEmpty() ? "" : "." + workload.name()),
                    Text.decimals(sharedPrefixes.share(), 3));
        }
    }

    /** Returns a supplier that chooses the encoder, and so the adapter, for each request or conversation in turn. */
    private Supplier<RequestEncoder> encodersIn(long seed) {
        UniformRandomProvider random = Seeds.generator(Seeds.derive(seed, "adapters"));
        AtomicLong turn = new AtomicLong();
        boolean isRoundRobin = workload.get(ADAPTER_ASSIGNMENT).equals("round-robin");
        return () -> encoders.get(
                isRoundRobin ? (int) (turn.getAndIncrement() % encoders.size()) : random.nextInt(encoders.size()));
    }

    /** The last batch of a dataset may be short. */
    private Iterator<OneRequest> batches(Pooling pooling, Iterator<Request> prompts, Supplier<RequestEncoder> encoder) {
        return untilEmpty(() -> {
            List<Request> batch = new ArrayList<>();
            while (batch.size() < promptsPerRequest() && prompts.hasNext()) {
                Request next = prompts.next();
                annotations.hideSecretsIn(next.extraBody());
                batch.add(next);
            }
            return batch.size() > pooling.leadingPrompts()
                    ? Optional.of(encoder.get().encode(pooling, batch))
                    : Optional.empty();
        });
    }

    private int promptsPerRequest() {
        return api instanceof Pooling pooling ? workload.get(BATCH_SIZE) + pooling.leadingPrompts() : 1;
    }

    private Iterator<OneRequest> singleRequests(
            Iterator<Request> requests,
            Dataset.Context context,
            Supplier<RequestEncoder> encoder,
            boolean measuresSharing) {
        AtomicLong tooLong = new AtomicLong();
        context.note(() -> tooLong.get() == 0
                ? ""
                : "Left out: " + Text.count(tooLong.get(), "request") + " too long for the context of "
                        + Text.count(contextTokens, "token") + ".");
        return untilEmpty(() -> {
            for (int tried = 0; tried < MAX_TOO_LONG_IN_A_ROW && requests.hasNext(); tried++) {
                Request request = requests.next();
                if (measuresSharing) {
                    sharedPrefixes.add(request);
                }
                OneRequest next = encoder.get().encode(templated(request));
                if (workload.maxModelLen() == 0
                        || Math.max(0L, next.plannedInputTokens()) + next.maxOutputTokens() <= contextTokens) {
                    return Optional.of(next);
                }
                tooLong.incrementAndGet();
            }
            return Optional.empty();
        });
    }

    private Request templated(Request request) {
        annotations.hideSecretsIn(request.extraBody());
        if (api.takesMessages() || request.messages().isEmpty() || !serverTokenizer.appliesChatTemplate(request)) {
            return request;
        }
        Request templated =
                serverTokenizer.applyChatTemplate(request, workload.body().get("chat_template_kwargs"));
        for (Map.Entry<String, @Nullable Object> field : request.extraBody().entrySet()) {
            templated = templated.extraBody(field.getKey(), field.getValue());
        }
        return templated;
    }

    private Iterator<SessionTemplate> conversations(
            ConversationSpec spec, Dataset.Context context, Supplier<RequestEncoder> encoder) {
        if (!spec.get(OVERFLOW).equals("fail") && contextTokens == 0) {
            throw new WorkloadException(
                    "To avoid an overflow the context length must be known, and the server does not give it."
                            + " State it (--max-model-len, or Workload.maxModelLen)");
        }
        ChatScript.Rules rules = new ChatScript.Rules(spec, api, contextTokens);
        annotations.addLater(rules::finding);
        Iterator<Conversation> planned = ConversationFactory.of(spec, context);
        return untilEmpty(() -> {
            if (!planned.hasNext()) {
                return Optional.empty();
            }
            Conversation next = planned.next();
            annotations.hideSecretsIn(next.fields());
            return Optional.of(
                    workload.hasCustomApi() ? new ServiceChat(next) : new ChatScript(next, rules, encoder.get()));
        });
    }

    private Iterator<TraceScript> replay(
            TraceSpec trace, Dataset.Context context, Supplier<RequestEncoder> encoder, boolean reportsFindings) {
        ReplayItems items = trace.open(contextTokens);
        opened.add(items);
        if (reportsFindings) {
            items.warnings().forEach(warning -> annotations.warn(Finding.Kind.DATASET, warning));
        }
        context.note(() -> "The trace was read as " + items.format() + "."
                + items.busiest().map(" "::concat).orElse(""));
        if (reportsFindings) {
            annotations.addLater(() -> items.leftOut().map(rows -> leftOutFinding(rows, items.shareTooLong())));
        }
        BlockWriter writer = new BlockWriter(context);
        UniformRandomProvider uniqueSeeds = Seeds.generator(Seeds.derive(context.textSeed(), "own tokens"));
        Iterator<TraceScript> scripts = untilEmpty(() -> items.next()
                .map(item -> new TraceScript(item, writer, encoder.get(), context.textSeed(), uniqueSeeds)));
        if (!scripts.hasNext()) {
            throw new WorkloadException(trace.path() + " has no request that can be sent. "
                    + items.leftOut().orElse("Choose another window."));
        }
        return scripts;
    }

    /** Iterates over what the supplier gives until it is first empty. No item is asked for before it is needed. */
    private static <T> Iterator<T> untilEmpty(Supplier<Optional<T>> next) {
        return Stream.generate(next)
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .iterator();
    }

    public void close() {
        opened.forEach(ReplayItems::close);
    }

    /**
     * Returns the text of a dataset's note. The note is made after the run was measured, so an exception in it must not
     * lose the result.
     */
    private static String textOf(Supplier<String> note) {
        try {
            return Objects.requireNonNullElse(note.get(), "");
        } catch (Throwable e) {
            return "The dataset's note could not be made: " + e;
        }
    }

    private final class Context implements Dataset.Context {
        private final long seed;
        private final boolean reportsFindings;

        Context(long seed, boolean reportsFindings) {
            this.seed = seed;
            this.reportsFindings = reportsFindings;
        }

        @Override
        public long seed() {
            return seed;
        }

        @Override
        public long textSeed() {
            return workload.settings().has(SEED) ? seed : Seeds.derive(seed, "text " + textSalt);
        }

        @Override
        public OptionalInt count() {
            OptionalInt measured = workload.count();
            if (measured.isEmpty()) {
                return measured;
            }
            long requests = (long) measured.getAsInt() + workload.get(WARMUPS);
            return OptionalInt.of((int) Math.min(Integer.MAX_VALUE, requests * promptsPerRequest()));
        }

        @Override
        public Optional<Tokenizer> tokenizer() {
            return tokenizer.get();
        }

        @Override
        public boolean isChat() {
            return api.takesMessages() || !api.generates() || serverTakesOnlyText;
        }

        @Override
        public void note(Supplier<String> message) {
            if (reportsFindings) {
                annotations.addLater(() -> {
                    String text = textOf(message);
                    return text.isEmpty() ? Optional.empty() : Optional.of(Finding.note(Finding.Kind.DATASET, text));
                });
            }
        }
    }

    /**
     * Reports the trace rows that were left out. It is a warning if so much did not fit the context that the replay no
     * longer represents the trace.
     */
    private static Finding leftOutFinding(String rows, double shareTooLong) {
        return shareTooLong < NOTABLE_SHARE_OF_TOKENS
                ? Finding.note(Finding.Kind.DATASET, rows)
                : Finding.warning(
                        Finding.Kind.DATASET,
                        rows + " The rows that do not fit hold " + Text.percent(shareTooLong)
                                + " of the tokens, so this is no longer the trace's traffic. Give the server a longer context.");
    }
}
