package dev.agentbridge.model;

import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The image formats that can be attached to a task. */
public enum ImageType {
    PNG("89504e47.*", "png"),
    JPEG("ffd8ff.*", "jpe?g"),
    GIF("47494638(37|39)61.*", "gif"),
    WEBP("52494646.{8}57454250", "webp"),
    /**
     * This type can be attached only as a file, because the model APIs don't take it, and its two-letter signature
     * proves little.
     */
    BMP("424d.*", "bmp");

    public static final int MAX_MEGABYTES = 5;
    public static final int MAX_BYTES = MAX_MEGABYTES << 20;

    /** The number of bytes that {@link #ofContent} looks at. */
    public static final int SIGNATURE_BYTES = 12;

    private final String signature;
    private final String extensions;

    /**
     * Both arguments are regular expressions. One matches the first bytes in hex, and the other a file name's
     * extension.
     */
    ImageType(String signature, String extensions) {
        this.signature = signature;
        this.extensions = extensions;
    }

    public static Optional<ImageType> ofContent(byte[] bytes) {
        String head = HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, SIGNATURE_BYTES));
        return first(type -> head.matches(type.signature));
    }

    public static Optional<ImageType> ofFileName(String name) {
        return first(type -> name.matches("(?is).*\\." + type.extensions));
    }

    public static Optional<ImageType> ofMediaType(@Nullable String mediaType) {
        return first(type -> type.mediaType().equals(mediaType));
    }

    public String mediaType() {
        return "image/" + name().toLowerCase(Locale.ROOT);
    }

    public String extension() {
        return this == JPEG ? "jpg" : name().toLowerCase(Locale.ROOT);
    }

    public boolean isTakenByApis() {
        return this != BMP;
    }

    private static Optional<ImageType> first(Predicate<ImageType> fits) {
        return Stream.of(values()).filter(fits).findFirst();
    }
}
