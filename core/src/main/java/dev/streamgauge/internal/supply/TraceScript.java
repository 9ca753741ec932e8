package dev.streamgauge.internal.supply;

import dev.streamgauge.internal.dataset.BlockWriter;
import dev.streamgauge.internal.http.Exchange;
import dev.streamgauge.internal.plan.Seeds;
import dev.streamgauge.internal.samples.RequestRow;
import dev.streamgauge.internal.trace.ReplayItem;
import dev.streamgauge.internal.trace.TraceRow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.rng.UniformRandomProvider;

/**
 * The {@link SessionTemplate} of a request or an agent's session from a trace. It generates the prompts in advance, and
 * the requests of a session share the bytes of the prompt blocks that they have in common. During the run it schedules
 * the session's steps: each is due once the steps that it waits for have ended and its recorded wait has passed.
 */
final class TraceScript implements SessionTemplate {
    private static final int BYTES_PER_PIECE = 24;

    private final ReplayItem item;
    private final RequestEncoder encoder;
    private final List<List<byte[]>> bodies = new ArrayList<>();

    /** For each step, the indexes of the steps that wait for it. */
    private final List<List<Integer>> followers = new ArrayList<>();

    private final List<Integer> limits = new ArrayList<>();
    private int choices = 1;
    private long bytesHeld;

    private record Block(long seed, int tokens, boolean isFirst) {}

    /** {@code uniqueSeeds} gives the seeds for the tokens that a prompt shares with no other prompt. */
    TraceScript(
            ReplayItem item,
            BlockWriter writer,
            RequestEncoder encoder,
            long runSeed,
            UniformRandomProvider uniqueSeeds) {
        this.item = item;
        this.encoder = encoder;
        long scopeSeed = item.scope() == 0 ? runSeed : Seeds.derive(runSeed, "session " + item.scope());
        Map<Block, byte[]> written = new HashMap<>();
        for (ReplayItem.Step step : item.steps()) {
            RequestEncoder.Frame frame = encoder.aroundPrompt(step.row().outputTokens());
            List<byte[]> body = new ArrayList<>(List.of(frame.template().before(), writer.opening()));
            for (Block block : blocksOf(step.row(), scopeSeed, uniqueSeeds)) {
                body.add(written.computeIfAbsent(block, it -> writer.block(it.seed(), it.tokens(), it.isFirst())));
            }
            Collections.addAll(body, writer.closing(), frame.template().after());
            step.after().forEach(earlier -> followers.get(earlier).add(bodies.size()));
            followers.add(new ArrayList<>());
            bodies.add(body);
            limits.add(frame.maxOutputTokens());
            choices = frame.choices();
            bytesHeld += 12L * body.size() + frame.template().length() + 20 * BYTES_PER_PIECE;
        }
        bytesHeld += written.values().stream()
                .mapToLong(bytes -> bytes.length + BYTES_PER_PIECE)
                .sum();
    }

    private static List<Block> blocksOf(TraceRow row, long scopeSeed, UniformRandomProvider uniqueSeeds) {
        List<Block> blocks = new ArrayList<>();
        long[] ids = row.blocks().ids();
        int left = row.inputTokens();
        for (int i = 0; i < ids.length && left > 0; i++) {
            blocks.add(new Block(scopeSeed + ids[i], Math.min(left, row.blocks().sizeOf(i)), i == 0));
            left -= blocks.get(i).tokens();
        }
        if (left > 0) {
            blocks.add(new Block(uniqueSeeds.nextLong(), left, blocks.isEmpty()));
        }
        return blocks;
    }

    @Override
    public long bytesHeld() {
        return bytesHeld;
    }

    @Override
    public long recordedNanos() {
        return item.dueNanos() < 0 ? RequestRow.ABSENT : item.dueNanos();
    }

    @Override
    public List<Draft> drafts() {
        return IntStream.range(0, bodies.size())
                .mapToObj(step -> new Draft(bodies.get(step), limits.get(step)))
                .toList();
    }

    @Override
    public void plan(RequestRow first) {
        first.turn = item.isSession() ? 1 : item.steps().get(0).row().turn();
        first.turns = item.isSession() ? item.steps().size() : 0;
        first.adapter = encoder.adapter;
        first.choices = choices;
        plan(0, first);
    }

    private void plan(int step, RequestRow row) {
        ReplayItem.Step recorded = item.steps().get(step);
        row.plannedInputTokens = recorded.row().inputTokens();
        row.maxOutputTokens = limits.get(step);
        if (recorded.blockTokens() > 0) {
            row.reusableTokens = recorded.reusableTokens();
            row.blockTokens = recorded.blockTokens();
        }
    }

    @Override
    public ActiveSession begin(RequestRow first, long runSeed) {
        Map<String, String> header = item.isSession() ? encoder.sessionHeader(runSeed, first.index) : Map.of();
        RequestRow[] finished = new RequestRow[bodies.size()];
        return new ActiveSession() {
            @Override
            public Exchange first() {
                return exchange(0, first, header);
            }

            @Override
            public List<Exchange> after(RequestRow ended) {
                int step = item.isSession() ? ended.turn - 1 : 0;
                finished[step] = ended;
                List<Exchange> due = new ArrayList<>();
                for (int follower : followers.get(step)) {
                    ReplayItem.Step next = item.steps().get(follower);
                    if (next.after().stream().allMatch(earlier -> finished[earlier] != null)) {
                        long since =
                                next.waitsFromSend() ? finished[next.after().get(0)].sentNanos : ended.endNanos;
                        RequestRow row =
                                ended.following(follower + 1, Math.max(ended.endNanos, since + next.waitNanos()));
                        plan(follower, row);
                        due.add(exchange(follower, row, header));
                    }
                }
                return due;
            }
        };
    }

    private Exchange exchange(int step, RequestRow row, Map<String, String> header) {
        return new Exchange(encoder.protocol.route(), header, bodies.get(step), row, null);
    }
}
