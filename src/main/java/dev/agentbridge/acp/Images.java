package dev.agentbridge.acp;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.ImageType;
import dev.agentbridge.model.Refusal;
import dev.agentbridge.text.Excerpts;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the images in a prompt. It fetches nothing from a network, and attaches a file only if it is an image. */
record Images(Path directory) {
    private static final Logger LOG = LoggerFactory.getLogger(Images.class);
    private static final Pattern DATA_URI = Pattern.compile("data:(image/[a-z]+);base64,(.*)", Pattern.DOTALL);
    private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]+:");

    /** {@code ![alt](target "title")}. The target may be in angle brackets, or hold spaces and parentheses. */
    private static final Pattern MARKDOWN = Pattern.compile(
            "!\\[[^\\[\\]\n]*+]\\( *+(?:<([^<>\n]++)>|([^()\"\n]++(?:\\([^()\n]*+\\)[^()\"\n]*+){0,3})) *+(?:\"[^\"\n]*+\" *+)?\\)");

    /**
     * Passes each image that the Markdown links to on to {@code found}. Returns the text without inline image data,
     * which would only waste the model's tokens.
     */
    String scan(String text, Consumer<Attachment.Image> found) {
        return MARKDOWN.matcher(text).replaceAll(link -> {
            String target =
                    Objects.requireNonNullElse(link.group(1), link.group(2)).strip();
            Optional<Attachment.Image> image = linked(target);
            image.ifPresent(found);
            return image.isPresent() && target.startsWith("data:")
                    ? "[attached image]"
                    : Matcher.quoteReplacement(link.group());
        });
    }

    /** Returns the image in a {@code data:} URI or a readable local file, or empty for any other link. */
    Optional<Attachment.Image> linked(String target) {
        Matcher data = DATA_URI.matcher(target);
        if (data.matches()) {
            return decoded(data.group(2)).flatMap(bytes -> of("image", data.group(1), bytes));
        }
        return localPath(target).filter(Files::isRegularFile).flatMap(Images::read);
    }

    /** Returns the local path for a plain path or a {@code file:} URI. Some editors do not escape such URIs. */
    Optional<Path> localPath(String target) {
        try {
            if (target.startsWith("file:")) {
                String path = unescaped(target.replaceFirst("^file:(?://(?:localhost)?(?=/))?", "")
                        .replaceFirst("(\\?\\w+=|#).*", ""));
                // Another host's file would be fetched over the network on Windows.
                return path.startsWith("//")
                        ? Optional.empty()
                        : Optional.of(directory.resolve(path.replaceFirst("^/(?=[A-Za-z]:)", "")));
            } else if (SCHEME.matcher(target).lookingAt() || target.startsWith("//") || target.startsWith("\\\\")) {
                return Optional.empty();
            }
            return Optional.of(directory.resolve(Files.exists(directory.resolve(target)) ? target : unescaped(target)));
        } catch (InvalidPathException e) {
            return Optional.empty();
        }
    }

    static Attachment.Image inline(String name, String mediaType, String base64) {
        return of(name, mediaType, decode(name, base64))
                .orElseThrow(() -> new Refusal(
                        "An image is of type " + Excerpts.oneLine(mediaType, 40) + ". Send PNG, JPEG, GIF or WebP."));
    }

    /**
     * Makes an attachment, or returns empty if the bytes are not a supported image. The content decides the type if it
     * can, because APIs reject a JPEG that is labelled as a PNG.
     */
    static Optional<Attachment.Image> of(String name, @Nullable String claimedType, byte[] bytes) {
        Optional<ImageType> type = ImageType.ofContent(bytes)
                .filter(ImageType::isTakenByApis)
                .or(() -> ImageType.ofMediaType(claimedType).filter(ImageType::isTakenByApis));
        if (type.isEmpty() || bytes.length == 0) {
            return Optional.empty();
        } else if (bytes.length > ImageType.MAX_BYTES) {
            throw new Refusal("\"" + name + "\" is over the limit of 5 MB for an image. Scale it down.");
        }
        return Optional.of(new Attachment.Image(
                name, type.get().mediaType(), Base64.getEncoder().encodeToString(bytes)));
    }

    static byte[] decode(String name, String base64) {
        return decoded(base64).orElseThrow(() -> new Refusal("The data of \"" + name + "\" is not valid base64."));
    }

    private static Optional<byte[]> decoded(String base64) {
        try {
            return Optional.of(
                    Base64.getDecoder().decode(base64.replace("\n", "").replace("\r", "")));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private static Optional<Attachment.Image> read(Path file) {
        String name = String.valueOf(file.getFileName());
        String claimedType =
                ImageType.ofFileName(name).map(ImageType::mediaType).orElse(null);
        try (InputStream in = Files.newInputStream(file)) {
            return of(name, claimedType, in.readNBytes(ImageType.MAX_BYTES + 1)).map(image -> image.from(file));
        } catch (IOException e) {
            LOG.warn("A linked file can't be read, so the agent gets only its path: {}", e.toString());
            return Optional.empty();
        }
    }

    private static String unescaped(String path) {
        try {
            return URLDecoder.decode(path.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            return path;
        }
    }
}
