package dev.streamgauge.cuda.internal;

import java.math.BigDecimal;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.representer.StandardRepresenter;

/** Writes plain values as YAML that PyYAML reads back unchanged. The library writes YAML 1.2, and PyYAML types its values by YAML 1.1. */
public final class PyYaml extends StandardRepresenter {
    /** Any other text is quoted, because PyYAML might read it as a boolean, a null, a number or a date. */
    private static final Pattern PLAIN_TEXT =
            Pattern.compile("(?!(?i:y|n|yes|no|on|off|true|false|null)$)(--?)?[A-Za-z_/][\\w./-]*");

    private static final DumpSettings SETTINGS = DumpSettings.builder()
            .setDefaultFlowStyle(FlowStyle.BLOCK)
            .setDereferenceAliases(true)
            .setUseUnicodeEncoding(false)
            .setSplitLines(false)
            .build();

    private PyYaml() {
        super(SETTINGS);
        representers.put(String.class, text -> textNode(text.toString()));
        Stream.of(Double.class, Float.class, BigDecimal.class).forEach(type -> representers.put(type, this::decimal));
    }

    public static String write(Map<String, ?> values) {
        return new Dump(SETTINGS, new PyYaml()).dumpToString(values);
    }

    private Node textNode(String text) {
        boolean isPlain = PLAIN_TEXT.matcher(text).matches();
        return representScalar(Tag.STR, text, isPlain ? ScalarStyle.PLAIN : ScalarStyle.DOUBLE_QUOTED);
    }

    /** PyYAML reads 1.0E10 as a string, so a number is written with no exponent. */
    private Node decimal(Object number) {
        String digits = new BigDecimal(number.toString()).stripTrailingZeros().toPlainString();
        return representScalar(Tag.FLOAT, digits.contains(".") ? digits : digits + ".0");
    }

    /**
     * Writes a numeric key as an integer. JSON maps have only string keys, but a schedule by batch size needs numbers.
     */
    @Override
    protected NodeTuple representMappingEntry(Map.Entry<?, ?> entry) {
        String key = String.valueOf(entry.getKey());
        Node keyNode = key.matches("0|[1-9]\\d*") ? representScalar(Tag.INT, key) : textNode(key);
        return new NodeTuple(keyNode, representData(entry.getValue()));
    }
}
