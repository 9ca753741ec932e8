package dev.streamgauge.internal.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import java.util.stream.Stream;

/**
 * A self-signed certificate for the TLS server of the JIT warm-up, which nobody is meant to trust. The JDK has no
 * public way to create one, so its DER encoding is written here.
 */
record ThrowawayCertificate(PrivateKey key, X509Certificate certificate) {
    private static final int SEQUENCE = 0x30;
    private static final int BIT_STRING = 0x03;
    private static final byte[] SERIAL_NUMBER_1 = HexFormat.of().parseHex("020101");
    private static final byte[] ECDSA_WITH_SHA256 = HexFormat.of().parseHex("300a06082a8648ce3d040302");

    /** The name "CN=warm-up". */
    private static final byte[] NAME = HexFormat.of().parseHex("30123110300e06035504030c077761726d2d7570");

    private static final byte[] VALIDITY = "\060\036\027\r250101000000Z\027\r491231000000Z".getBytes(US_ASCII);

    static ThrowawayCertificate make() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(256);
        KeyPair keys = generator.generateKeyPair();
        byte[] contents = der(
                SEQUENCE,
                SERIAL_NUMBER_1,
                ECDSA_WITH_SHA256,
                NAME,
                VALIDITY,
                NAME,
                keys.getPublic().getEncoded());
        Signature signer = Signature.getInstance("SHA256withECDSA");
        signer.initSign(keys.getPrivate());
        signer.update(contents);
        byte[] whole = der(SEQUENCE, contents, ECDSA_WITH_SHA256, der(BIT_STRING, new byte[1], signer.sign()));
        return new ThrowawayCertificate(keys.getPrivate(), (X509Certificate)
                CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(whole)));
    }

    private static byte[] der(int tag, byte[]... parts) {
        int length = Stream.of(parts).mapToInt(part -> part.length).sum();
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        // A length of 128 or more comes after the number of its bytes.
        if (length >= 0x80) {
            out.write(length > 0xff ? 0x82 : 0x81);
        }
        if (length > 0xff) {
            out.write(length >> 8);
        }
        out.write(length);
        Stream.of(parts).forEach(out::writeBytes);
        return out.toByteArray();
    }
}
