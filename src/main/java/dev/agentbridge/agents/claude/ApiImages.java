package dev.agentbridge.agents.claude;

import dev.agentbridge.model.Attachment;
import dev.agentbridge.model.ImageType;
import dev.agentbridge.model.Refusal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Base64;
import java.util.Objects;
import javax.imageio.ImageIO;
import javax.imageio.ImageReader;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.ImageOutputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;
import javax.imageio.stream.MemoryCacheImageOutputStream;

/** Fits images to the Messages API, which takes no BMP and refuses a media type that the bytes contradict. */
final class ApiImages {
    /** Bounds the memory for a conversion, since a small compressed file can claim any dimensions. */
    private static final long MOST_PIXELS = 40_000_000;

    private ApiImages() {}

    static Attachment.Image accepted(Attachment.Image image) {
        String head = image.base64().substring(0, Math.min(image.base64().length(), ImageType.SIGNATURE_BYTES / 3 * 4));
        return ImageType.ofContent(Base64.getMimeDecoder().decode(head))
                .map(type -> type.isTakenByApis()
                        ? new Attachment.Image(image.name(), type.mediaType(), image.base64())
                        : toPng(image))
                .orElse(image);
    }

    private static Attachment.Image toPng(Attachment.Image bitmap) {
        byte[] bytes = Base64.getMimeDecoder().decode(bitmap.base64());
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        try (ImageInputStream in = new MemoryCacheImageInputStream(new ByteArrayInputStream(bytes));
                ImageOutputStream out = new MemoryCacheImageOutputStream(png)) {
            ImageReader reader = ImageIO.getImageReadersByFormatName("bmp").next();
            reader.setInput(in);
            if ((long) reader.getWidth(0) * reader.getHeight(0) > MOST_PIXELS) {
                throw new IOException("too many pixels");
            }
            ImageIO.write(reader.read(0), "png", out);
        } catch (IOException | RuntimeException | LinkageError e) {
            throw new Refusal(bitmap.name() + " could not be converted from BMP, which Claude doesn't take ("
                    + Objects.requireNonNullElse(e.getMessage(), "the file is damaged") + "). Save it as a PNG.");
        }
        return new Attachment.Image(
                bitmap.name(), "image/png", Base64.getEncoder().encodeToString(png.toByteArray()));
    }
}
