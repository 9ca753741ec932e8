package dev.streamgauge.internal.http;

import static java.util.Objects.requireNonNull;

import dev.streamgauge.internal.Text;
import dev.streamgauge.internal.reading.BadReply;
import dev.streamgauge.internal.reading.ReplyReader;
import dev.streamgauge.internal.samples.FailureRow;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.result.FailureKind;
import io.netty.channel.ChannelException;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Promise;
import java.nio.channels.ClosedChannelException;
import java.security.cert.CertificateException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Sends one request at a time to one server, and follows it until it succeeds, fails or times out. It classifies
 * failures, and has a request sent again if the server throttled it, refused it unprocessed or closed an idle
 * connection. Subclasses do the I/O over HTTP/1.1 or HTTP/2. A connection belongs to one event loop, and only that
 * loop's thread uses it.
 */
public abstract class Connection {
    /**
     * A connection that closes this soon after a write may have been closed by the server's idle timer, so the request
     * is sent again. A later close means that the server dropped the request.
     */
    private static final long RESEND_WINDOW_NANOS = 1_000_000_000;

    private static final long WAIT_AFTER_DONE_NANOS = 200_000_000;
    private static final long WAIT_FOR_ERROR_BODY_NANOS = 2_000_000_000;
    private static final int MAX_REFUSALS = 10;
    private static final Pattern SYSCALL = Pattern.compile("^\\w+\\(.*?\\) failed( with error\\(-?\\d+\\))?: ");

    /** The event loop that opens connections, gives them requests, and is told what becomes of them. */
    public interface Owner {
        EventLoop executor();

        /** Returns the time since the run's origin. */
        long nowNanos();

        /** Called when a connection that was opened in advance is ready, or has failed. */
        void spareOpened(Connection connection, boolean usable);

        /** Returns the writer of request heads for the row's server and its part of a mix. */
        RequestHeads headsFor(RequestRow row);

        /** Offers a throttled request for a retry, and returns whether the loop will send it again later. */
        boolean retriesLater(Connection connection, Exchange exchange, int retryAfterMillis);

        /**
         * Sends a request again on a new connection, because the server closed the old one or refused the request
         * without processing it.
         */
        void resend(Exchange exchange);

        /** Called when a request has succeeded, failed or been cancelled. The owner has the reader complete its row. */
        void ended(Connection connection, Exchange exchange, ReplyReader reader, long nanos);

        void closed(Connection connection);

        /** Creates the record of a failure, with secrets removed from the server's message. */
        FailureRow failure(FailureKind kind, String message);

        /** Called when the server marked the end of a stream, and then did not end the HTTP reply. */
        void replyLeftOpen();

        /** Called when Streamgauge's own code threw an exception. */
        void crashed(Throwable cause);
    }

    final Owner loop;
    final ReplyReader reader;

    private @Nullable Exchange current;
    private long writtenNanos;
    private boolean ready;
    private boolean closed;
    private boolean wasIdle;

    Connection(Owner loop, ReplyReader reader) {
        this.loop = loop;
        this.reader = reader;
    }

    abstract void connect(Promise<@Nullable Void> connected);

    /** Does all the work that can be done before the request's clock starts, and returns the write itself. */
    abstract Runnable prepare(RequestHeads.Head head, Exchange exchange);

    /** Returns whether another request can follow the reply that has just ended. */
    abstract boolean isReusable();

    abstract void disconnect();

    /** Called just before a request fails with a timeout. */
    void timedOut() {}

    /** Connects, and then sends {@code first} if it is not null. That request's clock is already running. */
    public void open(@Nullable Exchange first) {
        if (first != null) {
            begin(first, false);
        }
        Promise<@Nullable Void> connected = loop.executor().newPromise();
        connected.addListener(outcome -> opened(outcome.cause()));
        try {
            connect(connected);
        } catch (RuntimeException e) {
            connected.tryFailure(e);
        }
    }

    private void opened(@Nullable Throwable error) {
        if (closed) {
            return;
        }
        ready = error == null;
        if (current == null) {
            if (!ready) {
                close();
            }
            loop.spareOpened(this, ready);
        } else if (error == null) {
            prepare(current).run();
        } else {
            String reason = describe(error);
            boolean isClientLimit =
                    reason.contains("Too many open files") || reason.contains("Cannot assign requested address");
            String advice = "this client ran out of sockets (" + reason + "); raise ulimit -n or cap the concurrency";
            fail(
                    isClientLimit ? FailureKind.CLIENT : FailureKind.CONNECT,
                    isClientLimit ? advice : reason,
                    loop.nowNanos());
        }
    }

    /** Sends on an idle connection. The clock starts once nothing is left to do but write, unless this is a retry. */
    public void send(Exchange exchange) {
        begin(exchange, true);
        Runnable write = prepare(exchange);
        writtenNanos = loop.nowNanos();
        if (exchange.row().retries == 0) {
            exchange.row().sentNanos = writtenNanos;
        }
        write.run();
    }

    private Runnable prepare(Exchange exchange) {
        return prepare(loop.headsFor(exchange.row()).of(exchange), exchange);
    }

    private void begin(Exchange exchange, boolean idle) {
        current = exchange;
        wasIdle = idle;
        reader.start(exchange.row(), exchange.answer());
    }

    final boolean isBusy() {
        return current != null;
    }

    /** Handles a request that the server says it did not process, by sending it again on another connection. */
    final void refused(String how) {
        Exchange exchange = current;
        if (exchange == null || ++exchange.row().refusals > MAX_REFUSALS) {
            lost(how);
            return;
        }
        close();
        current = null;
        loop.resend(exchange);
    }

    final void lost(String how) {
        // Until the connection is ready, the connector reports what went wrong.
        if (closed || !ready) {
            return;
        }
        close();
        Exchange exchange = current;
        long nanos = loop.nowNanos();
        if (exchange == null) {
            return;
        }
        if (wasIdle && !reader.hasBytes() && nanos - writtenNanos < RESEND_WINDOW_NANOS) {
            current = null;
            loop.resend(exchange);
            return;
        }
        try {
            reader.closed(how, nanos);
            finish(nanos);
        } catch (BadReply e) {
            fail(e, nanos);
        }
    }

    public void checkTimeouts(long nanos, long firstTokenNanos, long idleNanos) {
        if (current == null) {
            return;
        }
        long silentNanos = nanos - reader.lastEventNanos();
        if (reader.isDone()) {
            if (silentNanos > WAIT_AFTER_DONE_NANOS) {
                loop.replyLeftOpen();
                lost("the server kept the reply open after its closing event");
            }
        } else if (reader.hasErrorStatus()) {
            if (silentNanos > WAIT_FOR_ERROR_BODY_NANOS) {
                fail(reader.statusFailure(), nanos);
            }
        } else if (reader.tokenEvents() > 0) {
            if (silentNanos > idleNanos) {
                timeOut("the stream was silent for the idle timeout", idleNanos, nanos);
            }
        } else if (nanos - current.row().sentNanos > firstTokenNanos) {
            timeOut("no token came within the first-token timeout", firstTokenNanos, nanos);
        }
    }

    private void timeOut(String what, long limitNanos, long nanos) {
        timedOut();
        fail(FailureKind.TIMEOUT, what + " of " + Text.time(limitNanos), nanos);
    }

    /** Ends the request because its user has given up. Closing the connection, or its HTTP/2 stream, is how the server is told. */
    public void cancel() {
        if (current != null && !reader.isDone()) {
            current.row().failure = FailureRow.CANCELLED;
            close();
            finish(loop.nowNanos());
        }
    }

    public void abandon(String why) {
        if (current != null && reader.isDone()) {
            lost(why);
        } else if (current != null) {
            fail(FailureKind.UNFINISHED, why, loop.nowNanos());
        }
        close();
    }

    final void fail(BadReply reply, long nanos) {
        Exchange exchange = requireNonNull(current);
        exchange.row().failure = loop.failure(reply.kind(), exchange.scrub(Text.reason(reply)));
        if (!isReusable()) {
            close();
        }
        if (reader.isThrottled() && loop.retriesLater(this, exchange, reader.retryAfterMillis())) {
            current = null;
            reader.release();
        } else {
            finish(nanos);
        }
    }

    private void fail(FailureKind kind, String message, long nanos) {
        requireNonNull(current).row().failure = loop.failure(kind, message);
        finish(nanos);
    }

    final void finish(long nanos) {
        Exchange exchange = requireNonNull(current);
        current = null;
        if (!isReusable()) {
            close();
        }
        loop.ended(this, exchange, reader, nanos);
    }

    /**
     * Returns whether this idle connection can no longer be used, because its server has gone or stopped taking
     * requests on it.
     */
    public boolean isStale() {
        return false;
    }

    public boolean isClosed() {
        return closed;
    }

    public final void close() {
        if (!closed) {
            closed = true;
            loop.closed(this);
            disconnect();
        }
    }

    /** Returns the operating system's description of an error, without the name of the system call. */
    public static String describe(Throwable error) {
        // BoringSSL's own message for a certificate that is refused says only that there was a problem.
        boolean isWrapper = error instanceof ChannelException || error.getCause() instanceof CertificateException;
        Throwable root = isWrapper && error.getCause() != null ? error.getCause() : error;
        return root instanceof ClosedChannelException
                ? "closed by the other end"
                : SYSCALL.matcher(Text.reason(root)).replaceFirst("");
    }
}
