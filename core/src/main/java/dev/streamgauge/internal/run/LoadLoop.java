package dev.streamgauge.internal.run;

import static dev.streamgauge.internal.plan.ClientSettings.FIRST_TOKEN_TIMEOUT;
import static dev.streamgauge.internal.plan.ClientSettings.IDLE_TIMEOUT;
import static dev.streamgauge.internal.plan.ClientSettings.KEEP_DETAILS;
import static dev.streamgauge.internal.plan.WorkloadSettings.RETRIES;
import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Secrets;
import dev.streamgauge.internal.http.Connection;
import dev.streamgauge.internal.http.Exchange;
import dev.streamgauge.internal.http.RequestHeads;
import dev.streamgauge.internal.http.SharedReadBuffer;
import dev.streamgauge.internal.plan.WorkloadSettings;
import dev.streamgauge.internal.protocol.AssistantReply;
import dev.streamgauge.internal.protocol.EventParser;
import dev.streamgauge.internal.protocol.Protocols;
import dev.streamgauge.internal.reading.ReaderResources;
import dev.streamgauge.internal.reading.ReplyReader;
import dev.streamgauge.internal.reading.SimulatorMark;
import dev.streamgauge.internal.samples.FailureRow;
import dev.streamgauge.internal.samples.LoopSamples;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.spec.EndpointSpec;
import dev.streamgauge.internal.supply.RequestSupply;
import dev.streamgauge.result.FailureKind;
import dev.streamgauge.result.Finding;
import io.netty.channel.EventLoop;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Runs one event loop's share of a phase. It takes due requests from the {@link RequestSupply} while it has free slots,
 * chooses each one's replica, sends them on connections that it opens, handles retries, timeouts and cancellations, and collects the
 * measurements.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class LoadLoop implements Connection.Owner {
    /** Reads are served between batches, so that a wave of sends does not delay the timestamps of replies. */
    private static final int SENDS_PER_BATCH = 8;

    private static final int CONNECTS_AT_ONCE = 64;
    private static final int TICKS_PER_TIMEOUT_CHECK = 10;

    private static final int MAX_DISTINCT_FAILURES = 1_000;
    private static final int FIRST_RETRY_MILLIS = 500;
    private static final int MAX_DOUBLINGS = 6;

    /** If a server asks for a longer wait, the quota is taken to be used up, and the request fails at once. */
    private static final int MAX_RETRY_WAIT_MILLIS = 300_000;

    /** The text of so many of a loop's first replies is searched for the simulator's words. */
    private static final int SAMPLED_REPLIES = 2;

    private final SharedByLoops shared;
    private final RequestSupply supply;
    private final Runnable wakeAnother;
    private final PhasePlan plan;
    private final EventLoop executor;
    private final int slots;
    private final LoopSamples samples = new LoopSamples();
    private final LoopHealth health = new LoopHealth();
    private final ReaderResources resources;
    private final SharedReadBuffer readBuffer = new SharedReadBuffer();
    private final List<ServerPool> pools = new ArrayList<>();
    private final Map<Connection, ServerPool> connections = new LinkedHashMap<>();
    private final Set<RequestRow> awaitingRetry = new LinkedHashSet<>();
    private final Map<RequestRow, PendingCancellation> cancellations = new HashMap<>();
    private final RequestIds ids;
    private final Map<FailureRow, FailureRow> failures = new HashMap<>();
    private final AtomicBoolean sendQueued = new AtomicBoolean();
    private final Runnable queuedSend = this::sendQueuedBatch;
    private final CompletableFuture<Boolean> connected = new CompletableFuture<>();
    private final CompletableFuture<Boolean> drained = new CompletableFuture<>();
    private final AtomicInteger inFlight = new AtomicInteger();
    private int sparesWanted;
    private int sparesOpening;
    private long originNanos;

    private int ticks;
    private int sampledReplies;

    /** The phase's thread increments this at each check for a hung loop, and each tick resets it. */
    private final AtomicInteger checksSinceTick = new AtomicInteger();

    private boolean started;
    private boolean sending;

    /** The timer of a request whose user will give up, and the connection that carries the request now. */
    private static final class PendingCancellation {
        final Future<?> timer;

        @Nullable
        Connection connection;

        PendingCancellation(Future<?> timer) {
            this.timer = timer;
        }
    }

    /** {@code wakeAnother} passes a request that is due to a loop that has a free slot, when this one has none. */
    LoadLoop(PhasePlan plan, SharedByLoops shared, EventLoop executor, int slots, Runnable wakeAnother) {
        this.shared = shared;
        this.supply = plan.supply();
        this.wakeAnother = wakeAnother;
        Map<String, EventParser.Dialect> dialects = new HashMap<>();
        plan.test()
                .workload()
                .parts()
                .forEach(part -> dialects.put(part.name(), Protocols.of(part).dialect()));
        this.resources = new ReaderResources(dialects);
        this.ids = new RequestIds(plan.test(), plan.isWarmup());
        this.plan = plan;
        this.executor = executor;
        this.slots = slots;
        List<EndpointSpec> servers = plan.test().endpoint().servers();
        for (int i = 0; i < servers.size(); i++) {
            pools.add(new ServerPool(
                    plan.servers().get(i), servers.get(i), plan.test().workload(), this));
        }
    }

    /**
     * Opens connections ahead of the run. It stops at the first failure, which the requests will then report
     * themselves.
     */
    CompletableFuture<Boolean> connect(int count) {
        executor.execute(() -> {
            sparesWanted = count;
            openSpares();
        });
        return connected;
    }

    private void openSpares() {
        while (sparesWanted > 0 && sparesOpening < CONNECTS_AT_ONCE) {
            sparesWanted--;
            sparesOpening++;
            open(pools.get(sparesWanted % pools.size()), null);
        }
        if (sparesOpening == 0) {
            health.prepare();
            connected.complete(true);
        }
    }

    @Override
    public void spareOpened(Connection connection, boolean usable) {
        sparesOpening--;
        if (usable) {
            requireNonNull(connections.get(connection)).addSpare(connection);
        } else {
            sparesWanted = 0;
        }
        executor.execute(this::openSpares);
    }

    private void open(ServerPool pool, @Nullable Exchange first) {
        ReplyReader reader = new ReplyReader(
                resources, shared.replyBudget, samples, plan.test().get(KEEP_DETAILS));
        Connection connection = pool.create(reader, readBuffer);
        connections.put(connection, pool);
        if (first != null) {
            noteConnection(first.row(), connection);
        }
        connection.open(first);
    }

    private ServerPool poolOf(RequestRow row) {
        return pools.get(Math.max(0, row.replica - 1));
    }

    @Override
    public RequestHeads headsFor(RequestRow row) {
        return poolOf(row).headsFor(row);
    }

    CompletableFuture<Boolean> start(long origin) {
        executor.execute(() -> {
            originNanos = origin;
            started = true;
            health.start(nowNanos());
            sendBatch();
            scheduleTick();
        });
        return drained;
    }

    /** Tells this loop that a request may be due. Any thread may call it. */
    void wake() {
        if (sendQueued.compareAndSet(false, true)) {
            executor.execute(queuedSend);
        }
    }

    boolean hasFreeSlot() {
        return inFlight.get() < slots;
    }

    private void sendQueuedBatch() {
        sendQueued.set(false);
        sendBatch();
    }

    private void sendBatch() {
        send(SENDS_PER_BATCH);
    }

    private void send(int maxRequests) {
        // A send that fails at once leads back here, and another loop may wake this one before it has its origin.
        if (sending || !started || drained.isDone()) {
            return;
        }
        sending = true;
        try {
            int sent = 0;
            while (sent < maxRequests && sendNext()) {
                sent++;
            }
            if (supply.hasDue(nowNanos())) {
                sendRestLater();
            } else if (inFlight.get() == 0 && supply.isDrained()) {
                finish();
            }
        } catch (RuntimeException | Error e) {
            crashed(e);
        } finally {
            sending = false;
        }
    }

    private void sendRestLater() {
        if (!hasFreeSlot()) {
            wakeAnother.run();
        } else if (sendQueued.compareAndSet(false, true)) {
            // Netty runs a scheduled task after the next reads, but a submitted one before them.
            executor.schedule(queuedSend, 0, TimeUnit.NANOSECONDS);
        }
    }

    private boolean sendNext() {
        Exchange exchange = hasFreeSlot() ? supply.take(nowNanos()) : null;
        if (exchange == null) {
            return false;
        }
        inFlight.incrementAndGet();
        RequestRow row = exchange.row();
        row.replica = pools.size() == 1 ? 0 : 1 + ServerPool.serverOf(row, pools.size());
        row.id = ids.of(row);
        long patienceNanos = plan.cancellations().choose(row);
        if (patienceNanos != RequestRow.ABSENT) {
            cancellations.put(
                    row,
                    new PendingCancellation(executor.schedule(
                            reportingCrashes(() -> cancel(row)), patienceNanos, TimeUnit.NANOSECONDS)));
        }
        boolean isSampled = sampledReplies < SAMPLED_REPLIES;
        if (isSampled) {
            sampledReplies++;
        }
        dispatch(isSampled || shared.checks.needsTextOf(row) ? exchange.keepingAnswer() : exchange);
        return true;
    }

    private void noteConnection(RequestRow row, Connection connection) {
        PendingCancellation pending = cancellations.isEmpty() ? null : cancellations.get(row);
        if (pending != null) {
            pending.connection = connection;
        }
    }

    private void cancel(RequestRow row) {
        if (awaitingRetry.remove(row)) {
            row.failure = FailureRow.CANCELLED;
            endWithoutReply(row);
        } else {
            requireNonNull(requireNonNull(cancellations.get(row)).connection).cancel();
        }
    }

    private void endWithoutReply(RequestRow row) {
        row.endNanos = nowNanos();
        samples.add(row, null);
        shared.count(row);
        freeSlot(row);
        send(1);
    }

    private void dispatch(Exchange exchange) {
        RequestRow row = exchange.row();
        Connection connection = poolOf(row).take();
        if (connection != null) {
            noteConnection(row, connection);
            connection.send(exchange);
        } else {
            if (row.retries == 0) {
                row.sentNanos = nowNanos();
            }
            open(poolOf(row), exchange);
        }
    }

    @Override
    public boolean retriesLater(Connection connection, Exchange exchange, int retryAfterMillis) {
        RequestRow row = exchange.row();
        int allowed = plan.test().workload().part(row.part).get(RETRIES);
        if (row.retries >= allowed || retryAfterMillis > MAX_RETRY_WAIT_MILLIS) {
            return false;
        }
        poolOf(row).giveBack(connection);
        awaitingRetry.add(row);
        Runnable retry = () -> {
            if (awaitingRetry.remove(row)) {
                row.failure = null;
                row.retries++;
                dispatch(exchange);
            }
        };
        int waitMillis = retryAfterMillis == RequestRow.ABSENT
                ? FIRST_RETRY_MILLIS << Math.min(row.retries, MAX_DOUBLINGS)
                : retryAfterMillis;
        executor.schedule(reportingCrashes(retry), waitMillis, TimeUnit.MILLISECONDS);
        return true;
    }

    @Override
    public void resend(Exchange exchange) {
        exchange.row().resent = true;
        open(poolOf(exchange.row()), exchange);
    }

    @Override
    public void ended(Connection connection, Exchange exchange, ReplyReader reader, long nanos) {
        RequestRow row = exchange.row();
        keepResponseHeaders(exchange, reader.headers());
        if (plan.test().get(KEEP_DETAILS)) {
            row.ownSecrets = exchange.userHeaders().values();
        }
        Runnable record = null;
        if (row.isSuccessful() && shared.checks.needsTextOf(row)) {
            record = reader.finishUnchecked(nanos);
        } else {
            reader.finish(nanos);
            shared.count(row);
        }
        AssistantReply answer = exchange.answer();
        if (reader.isSimulated()
                || (answer != null && row.isArrival() && SimulatorMark.isInText(answer.escapedText()))) {
            shared.simulated = true;
        }
        poolOf(row).giveBack(connection);
        freeSlot(row);
        // A check may change the row, so it is queued only after the supply has read the row.
        if (record != null) {
            queueCheck(exchange, record);
        }
        send(1);
    }

    private void queueCheck(Exchange exchange, Runnable record) {
        shared.checks.add(exchange, () -> {
            record.run();
            shared.count(exchange.row());
        });
    }

    private void keepResponseHeaders(Exchange exchange, HttpHeaders headers) {
        List<String> names = plan.test().workload().part(exchange.row().part).get(WorkloadSettings.RESPONSE_HEADERS);
        if (names.isEmpty()) {
            return;
        }
        Map<String, String> kept = new LinkedHashMap<>();
        for (String name : names) {
            if (headers.contains(name)) {
                kept.put(
                        name,
                        Secrets.shown(
                                name,
                                plan.annotations().clean(exchange.scrub(String.join(", ", headers.getAll(name))))));
            }
        }
        exchange.row().responseHeaders = Collections.unmodifiableMap(kept);
    }

    private void freeSlot(RequestRow row) {
        PendingCancellation pending = cancellations.isEmpty() ? null : cancellations.remove(row);
        if (pending != null) {
            pending.timer.cancel(false);
        }
        inFlight.decrementAndGet();
        supply.ended(row);
    }

    @Override
    public void closed(Connection connection) {
        requireNonNull(connections.remove(connection)).forget(connection);
    }

    /** Equal failures share one object, because a bad run can have millions of them. */
    @Override
    public FailureRow failure(FailureKind kind, String message) {
        FailureRow failure = new FailureRow(kind, plan.annotations().clean(message));
        if (failures.size() < MAX_DISTINCT_FAILURES) {
            failures.putIfAbsent(failure, failure);
        }
        return failures.getOrDefault(failure, failure);
    }

    private void scheduleTick() {
        if (!drained.isDone()) {
            executor.schedule(reportingCrashes(this::tick), LoopHealth.TICK_NANOS, TimeUnit.NANOSECONDS);
        }
    }

    /** Wraps a task so that its exception is reported, because Netty would swallow it. */
    private Runnable reportingCrashes(Runnable task) {
        return () -> {
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                crashed(e);
            }
        };
    }

    /** Counts one more check for a hung loop, and returns how many there have been since the last tick. */
    int checksWithoutATick() {
        return drained.isDone() ? 0 : checksSinceTick.incrementAndGet();
    }

    private void tick() {
        if (drained.isDone()) {
            return;
        }
        long now = nowNanos();
        health.tick(now);
        checksSinceTick.set(0);
        scheduleTick();
        if (++ticks % TICKS_PER_TIMEOUT_CHECK == 0) {
            long firstToken = plan.test().get(FIRST_TOKEN_TIMEOUT).toNanos();
            long idleLimit = plan.test().get(IDLE_TIMEOUT).toNanos();
            for (Connection connection : connections.keySet().toArray(new Connection[0])) {
                connection.checkTimeouts(now, firstToken, idleLimit);
            }
        }
        sendBatch();
    }

    /** Fails the requests in flight and ends this loop's work. Any thread may call it, once the supply is closed. */
    void stop(String why) {
        executor.execute(() -> {
            sparesWanted = 0;
            sending = true;
            List.copyOf(connections.keySet())
                    .forEach(connection ->
                            reportingCrashes(() -> connection.abandon(why)).run());
            // Requests that were waiting for a retry keep the failure of their last attempt.
            awaitingRetry.forEach(this::endWithoutReply);
            awaitingRetry.clear();
            finish();
        });
    }

    private void finish() {
        if (!drained.isDone()) {
            health.stop(nowNanos());
            drained.complete(true);
        }
    }

    @Override
    public void replyLeftOpen() {
        if (shared.sawReplyLeftOpen.compareAndSet(false, true)) {
            String message =
                    "The server kept replies open after their closing event. Each held its slot for about a quarter of a"
                            + " second more and cost its connection, which lowers throughput under a concurrency cap.";
            plan.annotations().warn(Finding.Kind.SETUP, message);
        }
    }

    @Override
    public void crashed(Throwable cause) {
        shared.crash = cause;
    }

    @Override
    public long nowNanos() {
        return System.nanoTime() - originNanos;
    }

    int inFlight() {
        return inFlight.get();
    }

    @Override
    public EventLoop executor() {
        return executor;
    }

    LoopSamples samples() {
        return samples;
    }

    LoopHealth health() {
        return health;
    }
}
