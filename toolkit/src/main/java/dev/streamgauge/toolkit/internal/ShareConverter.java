package dev.streamgauge.toolkit.internal;

import dev.streamgauge.internal.Text;
import java.math.BigDecimal;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a flag that takes {@code 0.05} or {@code 5%}. */
public final class ShareConverter implements ITypeConverter<Double> {
    @Override
    public Double convert(String value) {
        try {
            return new BigDecimal(value.strip().replaceFirst("%$", "e-2")).doubleValue();
        } catch (NumberFormatException e) {
            throw new TypeConversionException(
                    "\"" + Text.oneLine(value, 100) + "\" is not a share; write it like 0.05 or 5%");
        }
    }
}
