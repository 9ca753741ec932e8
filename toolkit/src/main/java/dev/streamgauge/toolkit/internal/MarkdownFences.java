package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.Copies;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the fenced code blocks of a Markdown page, and blanks the text around them. Every line keeps its number, so
 * that errors can name it.
 */
public final class MarkdownFences {
    private static final Pattern FENCE = Pattern.compile("[ \\t>]*+(?:```++|~~~++)[ \\t]*+([\\w+-]*+)[^`]*+");

    private MarkdownFences() {}

    /**
     * Describes one fenced block: its language in lower case, and the range of lines between its fences, counted from
     * 0.
     */
    public record Block(String language, int from, int to) {}

    public static List<Block> in(List<String> lines) {
        List<Block> blocks = new ArrayList<>();
        Block open = null;
        for (int i = 0; i < lines.size(); i++) {
            Matcher fence = FENCE.matcher(lines.get(i));
            if (fence.matches() && open != null) {
                blocks.add(new Block(open.language, open.from, i));
                open = null;
            } else if (fence.matches()) {
                open = new Block(fence.group(1).toLowerCase(Locale.ROOT), i + 1, lines.size());
            }
        }
        return open == null ? blocks : Copies.plus(blocks, open);
    }

    /**
     * Returns the text with every line blanked except the wanted blocks and the unfenced lines that {@code isCode}
     * accepts, with their continuation lines.
     */
    public static String keeping(List<String> lines, Predicate<Block> wanted, Predicate<String> isCode) {
        String[] kept = new String[lines.size()];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = isCode.test(lines.get(i))
                            || (i > 0 && kept[i - 1].stripTrailing().endsWith("\\"))
                    ? lines.get(i)
                    : "";
        }
        for (Block block : in(lines)) {
            Arrays.fill(kept, block.from - 1, Math.min(kept.length, block.to + 1), "");
            boolean isQuoted = lines.get(block.from - 1).stripLeading().startsWith(">");
            if (wanted.test(block)) {
                for (int i = block.from; i < block.to; i++) {
                    kept[i] = isQuoted ? lines.get(i).replaceFirst("^\\s*>", "") : lines.get(i);
                }
            }
        }
        return String.join("\n", kept) + "\n";
    }
}
