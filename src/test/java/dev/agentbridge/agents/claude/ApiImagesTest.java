package dev.agentbridge.agents.claude;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.agentbridge.model.Attachment.Image;
import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Base64;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;

class ApiImagesTest {
    @Test
    void aBitmapBecomesAPngAndADamagedOneIsNamed() throws IOException {
        ByteArrayOutputStream bitmap = new ByteArrayOutputStream();
        ImageIO.write(new BufferedImage(4, 4, BufferedImage.TYPE_INT_RGB), "bmp", bitmap);
        String base64 = Base64.getEncoder().encodeToString(bitmap.toByteArray());

        Image sent = ApiImages.accepted(new Image("a.jpg", "image/jpeg", base64));

        assertThat(sent.mediaType()).isEqualTo("image/png");
        assertThat(sent.base64()).startsWith("iVBORw0K");
        assertThatThrownBy(() -> ApiImages.accepted(new Image("b.bmp", "image/bmp", "Qk14eA==")))
                .hasMessageContainingAll("b.bmp", "damaged");
    }
}
