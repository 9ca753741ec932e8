package dev.streamgauge.toolkit.hub.internal;

import dev.streamgauge.internal.Json;
import dev.streamgauge.internal.JsonFields;
import dev.streamgauge.internal.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** Reads a Parquet file's rows for {@link HubFormat}, one row group at a time. Groups become maps, raw binary becomes bytes, and every other single value becomes text. */
final class ParquetRows {
    private ParquetRows() {}

    static void read(Path file, IOConsumer<JsonFields> reader) throws IOException {
        try (ParquetFileReader parquet = ParquetFileReader.open(new LocalInputFile(file))) {
            MessageType schema = parquet.getFileMetaData().getSchema();
            long number = 0;
            for (PageReadStore pages = parquet.readNextRowGroup(); pages != null; pages = parquet.readNextRowGroup()) {
                RecordReader<Group> rows = new ColumnIOFactory()
                        .getColumnIO(schema)
                        .getRecordReader(pages, new GroupRecordConverter(schema));
                for (long left = pages.getRowCount(); left > 0; left--) {
                    reader.accept(new JsonFields("row " + ++number, fieldsOf(rows.read())));
                }
            }
        } catch (LinkageError e) {
            throw new IOException("its compression cannot be read; save it with Snappy or zstd, as the Hub does", e);
        } catch (RuntimeException e) {
            // The library reports a corrupt file with an unchecked exception.
            throw new IOException("it cannot be read as Parquet (" + Text.oneLine(Text.reason(e), 200) + ")", e);
        }
    }

    private static Json.Fields fieldsOf(Group group) {
        Json.Fields fields = Json.object();
        for (int field = 0; field < group.getType().getFieldCount(); field++) {
            Type type = group.getType().getType(field);
            List<Object> values = valuesOf(group, field);
            fields.put(type.getName(), type.isRepetition(Type.Repetition.REPEATED) ? values : Json.at(values, 0));
        }
        return fields;
    }

    private static List<Object> valuesOf(Group group, int field) {
        return IntStream.range(0, group.getFieldRepetitionCount(field))
                .mapToObj(index -> valueOf(group, field, index))
                .toList();
    }

    private static Object valueOf(Group group, int field, int index) {
        Type type = group.getType().getType(field);
        if (type.isPrimitive()) {
            boolean isBytes = type.asPrimitiveType().getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.BINARY
                    && type.getLogicalTypeAnnotation() == null;
            return isBytes ? group.getBinary(field, index).getBytes() : group.getValueToString(field, index);
        }
        Group inner = group.getGroup(field, index);
        if (!LogicalTypeAnnotation.listType().equals(type.getLogicalTypeAnnotation())) {
            return fieldsOf(inner);
        }
        // Parquet wraps each item of a list in a group with one field.
        return valuesOf(inner, 0).stream()
                .map(item -> item instanceof Map<?, ?> wrapper && wrapper.size() == 1
                        ? wrapper.values().iterator().next()
                        : item)
                .toList();
    }
}
