package dev.agentbridge.agents.cursor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.model.ModelList;
import java.time.Clock;

/** Any listing gives usable ids or a reason, and cutting one short invents no model and drops no retention label. */
public final class ModelListingFuzzer {
    private ModelListingFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        String listing = new String(input, UTF_8);
        ModelList whole = read(listing + "\n");
        assertThat(whole.models())
                .extracting(ModelList.Model::id)
                .doesNotHaveDuplicates()
                .allMatch(id -> id.matches("[^-\\s]\\S*"));
        assertThat(whole.problem() != null).isEqualTo(whole.models().isEmpty());
        for (int quarter = 1; quarter <= 4; quarter++) {
            assertThat(read(listing.substring(0, listing.length() * quarter / 4))
                            .models())
                    .isSubsetOf(whole.models());
        }
    }

    private static ModelList read(String listing) {
        return ModelListing.read(
                new VendorCli.Printed(true, false, listing, ""),
                new CursorFailures("cursor", "Log in.", Clock.systemUTC()));
    }
}
