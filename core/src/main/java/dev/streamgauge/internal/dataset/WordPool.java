package dev.streamgauge.internal.dataset;

import dev.streamgauge.internal.plan.Seeds;
import dev.streamgauge.workload.Request;
import dev.streamgauge.workload.Tokenizer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.rng.UniformRandomProvider;
import org.jspecify.annotations.Nullable;

/**
 * Finds the words that a tokenizer reads as one token each, whatever surrounds them, and writes random prompts from
 * those words. Such a prompt has an exact length without being tokenized, whereas decoded random ids would merge and
 * split when the server encodes them again. Without a tokenizer it uses a list of common English words.
 */
public final class WordPool implements PromptWriter {
    private static final int IDS_SEARCHED = 32_768;
    private static final int BATCH = 2_048;
    private static final int MIN_WORDS = 32;
    private static final int PROBE_WORDS = 512;
    private static final Pattern WORD = Pattern.compile("[A-Za-z]{2,20}");
    private static final Pattern SPACE = Pattern.compile("\\s+");

    private final List<String> words;
    private final boolean leadingSpace;
    private final int addedTokens;

    private WordPool(List<String> words, boolean leadingSpace, int addedTokens) {
        this.words = words;
        this.leadingSpace = leadingSpace;
        this.addedTokens = addedTokens;
    }

    /**
     * Finds the tokenizer's one-token words, or returns null if there are too few. It calls the tokenizer only a few
     * times, since each call may go to a server.
     */
    public static @Nullable WordPool of(Tokenizer tokenizer) {
        int searched = Math.min(tokenizer.vocabularySize(), IDS_SEARCHED);
        Anchor anchor = Anchor.find(tokenizer, searched);
        if (anchor == null) {
            return null;
        }
        Map<Integer, String> byId = new TreeMap<>();
        for (int from = 0; from < searched; from += BATCH) {
            int[] ids = IntStream.range(from, Math.min(searched, from + BATCH))
                    .flatMap(id -> IntStream.of(anchor.id(), id))
                    .toArray();
            anchor.keepSingleTokens(tokenizer, wordsIn(tokenizer.decode(ids)), byId);
        }
        if (byId.size() < MIN_WORDS) {
            return null;
        }
        // Byte-level vocabularies need a space before the first word too; SentencePiece makes a token of it.
        return Stream.of(true, false)
                .map(space -> new WordPool(List.copyOf(byId.values()), space, tokenizer.addedTokens()))
                .filter(pool -> pool.isExact(tokenizer))
                .findFirst()
                .orElse(null);
    }

    /**
     * Returns a pool for use without a tokenizer. Nearly every vocabulary has a single token for each of these words.
     */
    static WordPool commonEnglish() {
        String words = """
                time year people way day man thing woman life child world school state family group country problem \
                hand part place case week company system program question work number night point home water room \
                mother area money story fact month book eye job word business side kind head house service friend \
                father power hour game line end member law car city name team minute idea body back face level office \
                door health person art war history party result change morning reason girl moment air teacher force \
                good new first last long great little own other old right big high small large next early young few \
                public bad same able have say get make go know take see come think look want give use find tell ask \
                feel try leave call keep let begin help talk turn start show hear play run move live bring write\
                """;
        return new WordPool(wordsIn(words), false, 0);
    }

    private static List<String> wordsIn(String text) {
        return SPACE.splitAsStream(text)
                .filter(WORD.asMatchPredicate())
                .distinct()
                .toList();
    }

    private boolean isExact(Tokenizer tokenizer) {
        UniformRandomProvider random = Seeds.generator(0);
        return IntStream.of(PROBE_WORDS, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3)
                .allMatch(length ->
                        tokenizer.encode(text(random.ints(length, 0, symbols()).toArray())).length == length);
    }

    private String text(int[] symbols) {
        return text(symbols, true);
    }

    /** Writes one piece of a prompt. Every piece but the first starts with a space. */
    String text(int[] symbols, boolean isFirst) {
        StringBuilder text = new StringBuilder(symbols.length * 8);
        for (int symbol : symbols) {
            text.append(' ').append(words.get(symbol));
        }
        return text.substring(leadingSpace || !isFirst ? 0 : 1);
    }

    @Override
    public int symbols() {
        return words.size();
    }

    @Override
    public int addedTokens() {
        return addedTokens;
    }

    @Override
    public Request write(int[] symbols, int maxOutputTokens) {
        return Request.ofText(text(symbols), maxOutputTokens).inputTokens(symbols.length + addedTokens);
    }

    /**
     * An anchor is a one-token word that separates candidate words, so that one call to the tokenizer tests thousands
     * of them.
     */
    private record Anchor(String word, int id) {
        static @Nullable Anchor find(Tokenizer tokenizer, int searched) {
            String sample = tokenizer.decode(
                    IntStream.range(0, Math.min(searched, BATCH)).toArray());
            for (String word : Stream.concat(Stream.of("the"), wordsIn(sample).stream())
                    .limit(50)
                    .toList()) {
                int[] ids = tokenizer.encode(word + " " + word + " " + word);
                // The round trip rules out a word that maps to the unknown token.
                if (ids.length == 3
                        && ids[1] == ids[2]
                        && tokenizer.decode(new int[] {ids[1]}).strip().equals(word)) {
                    return new Anchor(word, ids[1]);
                }
            }
            return null;
        }

        void keepSingleTokens(Tokenizer tokenizer, List<String> found, Map<Integer, String> byId) {
            // Pieces from inside words come out glued to the anchor, and would encode to it.
            String lower = word.toLowerCase(Locale.ROOT);
            List<String> candidates = found.stream()
                    .filter(each -> !each.toLowerCase(Locale.ROOT).startsWith(lower))
                    .toList();
            String separator = " " + word + " ";
            int[] ids = tokenizer.encode(word + separator + String.join(separator, candidates) + " " + word);
            int[] anchors =
                    IntStream.range(1, ids.length).filter(i -> ids[i] == id).toArray();
            if (anchors.length == candidates.size() + 1) {
                for (int i = 0; i < candidates.size(); i++) {
                    if (anchors[i + 1] - anchors[i] == 2) {
                        byId.putIfAbsent(ids[anchors[i] + 1], candidates.get(i));
                    }
                }
            } else if (candidates.size() > 1) {
                // Some candidate holds the anchor as a piece; halve the list until that candidate is isolated.
                keepSingleTokens(tokenizer, candidates.subList(0, candidates.size() / 2), byId);
                keepSingleTokens(tokenizer, candidates.subList(candidates.size() / 2, candidates.size()), byId);
            }
        }
    }
}
