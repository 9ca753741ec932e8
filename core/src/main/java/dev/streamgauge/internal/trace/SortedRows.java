package dev.streamgauge.internal.trace;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sorts the rows of an unsorted trace by time with an external merge sort, so that memory stays bounded. Sorted chunks
 * go to temporary files, which are merged as they are read.
 */
final class SortedRows implements TraceRowReader {
    private static final long CHUNK_BYTES = 32 << 20;
    private static final int ROW_BYTES = 96;
    private static final int BUFFER_BYTES = 1 << 14;

    private final List<FileChannel> files = new ArrayList<>();

    /** Holds the next row of each chunk. Rows with the same time keep the file's order. */
    private final PriorityQueue<Head> heads = new PriorityQueue<>(
            Comparator.<Head>comparingLong(head -> head.row().nanos()).thenComparingInt(Head::chunk));

    private record Head(TraceRow row, int chunk, IOSupplier<@Nullable TraceRow> rest) {}

    private SortedRows() {}

    static TraceRowReader of(TraceRowReader unsorted, Predicate<TraceRow> isWanted) throws IOException {
        return of(unsorted, isWanted, CHUNK_BYTES);
    }

    static TraceRowReader of(TraceRowReader unsorted, Predicate<TraceRow> isWanted, long chunkBytes)
            throws IOException {
        SortedRows sorted = new SortedRows();
        try (unsorted) {
            List<TraceRow> chunk = new ArrayList<>();
            long bytes = 0;
            for (TraceRow row = unsorted.next(); row != null; row = unsorted.next()) {
                if (isWanted.test(row)) {
                    chunk.add(row);
                    bytes += ROW_BYTES + 8L * row.blocks().ids().length;
                }
                if (bytes > chunkBytes) {
                    sorted.addToDisk(chunk);
                    bytes = 0;
                }
            }
            chunk.sort(Comparator.comparingLong(TraceRow::nanos));
            Iterator<TraceRow> last = chunk.iterator();
            sorted.advance(sorted.files.size(), () -> last.hasNext() ? last.next() : null);
            return sorted;
        } catch (IOException | RuntimeException e) {
            sorted.close();
            throw e;
        }
    }

    /** On Linux the file is unlinked at once, so not even a kill leaves it behind. */
    private void addToDisk(List<TraceRow> chunk) throws IOException {
        chunk.sort(Comparator.comparingLong(TraceRow::nanos));
        FileChannel file = FileChannel.open(
                Files.createTempFile("streamgauge-trace", ""),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        files.add(file);
        DataOutputStream out =
                new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES));
        for (TraceRow row : chunk) {
            write(row, out);
        }
        out.flush();
        DataInputStream in =
                new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0)), BUFFER_BYTES));
        int[] sizes = chunk.get(0).blocks().sizes();
        AtomicInteger left = new AtomicInteger(chunk.size());
        advance(files.size() - 1, () -> left.getAndDecrement() > 0 ? read(in, sizes) : null);
        chunk.clear();
    }

    private static void write(TraceRow row, DataOutputStream out) throws IOException {
        out.writeLong(row.nanos());
        out.writeLong((long) row.inputTokens() << 32 | row.outputTokens());
        out.writeLong((long) row.turn() << 32 | row.images());
        out.writeLong(row.blocks().ids().length);
        for (long id : row.blocks().ids()) {
            out.writeLong(id);
        }
    }

    /** The block size is not stored with the row, because all blocks of a trace file have the same size. */
    private static TraceRow read(DataInputStream in, int[] sizes) throws IOException {
        long nanos = in.readLong();
        long lengths = in.readLong();
        long more = in.readLong();
        long[] ids = new long[(int) in.readLong()];
        for (int i = 0; i < ids.length; i++) {
            ids[i] = in.readLong();
        }
        return new TraceRow(
                nanos,
                -1,
                (int) (lengths >> 32),
                (int) lengths,
                (int) (more >> 32),
                (int) more,
                new TraceRow.Blocks(ids, sizes));
    }

    private void advance(int chunk, IOSupplier<@Nullable TraceRow> rest) throws IOException {
        TraceRow row = rest.get();
        if (row != null) {
            heads.add(new Head(row, chunk, rest));
        }
    }

    @Override
    public @Nullable TraceRow next() throws IOException {
        Head head = heads.poll();
        if (head == null) {
            return null;
        }
        advance(head.chunk(), head.rest());
        return head.row();
    }

    @Override
    public void close() {
        files.forEach(IOUtils::closeQuietly);
    }
}
