package dev.streamgauge.internal.spec;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Names the files of an endpoint's TLS trust store or client certificate.
 *
 * @param privateKey the PEM file of the key that goes with a certificate
 * @param password of a PKCS #12 or JKS store; null if the file is PEM
 */
@SuppressWarnings("ArrayRecordComponent") // The password is never changed, and nothing compares two of these.
public record KeyFile(Path path, @Nullable Path privateKey, char @Nullable [] password) {}
