package dev.agentbridge.agents.cursor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.ModelList.Model;
import dev.agentbridge.model.Status;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ModelListingTest {
    private final Random random = new Random(3);

    @Test
    void theSentenceForNoModelsIsNotAModel() {
        ModelList list = read("\033[2K\033[GLoading models…\n\033[2K\033[1ANo models available for this account.\n");

        assertThat(list).isEqualTo(new ModelList(Status.OK, List.of(), true, "No models available for this account."));
    }

    @Test
    void outputWithoutRowsIsAFailure() {
        assertThat(read("Oops\n").status()).isEqualTo(Status.FAILED);
    }

    @Test
    void aTipBeforeTheRowsProvesNothing() {
        ModelList cut = read("Tip: update.\nAvailable models\nauto - Auto\nbig - Big (NO Z");

        assertThat(cut.complete()).isFalse();
        assertThat(cut.models()).extracting(Model::id).containsExactly("auto");
    }

    @Test
    void decorationsNeverChangeTheModels() {
        for (int i = 0; i < 200; i++) {
            List<Model> models = models();
            assertThat(read(listing(models))).isEqualTo(new ModelList(Status.OK, models, true, null));
        }
    }

    @Test
    void aCutListingIsFlaggedAndHasNoHalfRow() {
        for (int i = 0; i < 200; i++) {
            List<Model> models = models();
            String listing = listing(models);
            ModelList cut = read(listing.substring(0, random.nextInt(listing.indexOf("Tip:"))));

            assertThat(cut.complete()).isFalse();
            assertThat(cut.models()).isEqualTo(models.subList(0, cut.models().size()));
        }
    }

    private List<Model> models() {
        List<Model> models = new ArrayList<>();
        for (int i = random.nextInt(8); i >= 0; i--) {
            String id = "model-" + i + pick("", ".5", "-fast");
            String label = pick(id, "Model 5", "Model - High (Thinking)", "Model 1M (NO ZDR)");
            models.add(new Model(id, label, random.nextBoolean(), label.contains("NO ZDR")));
        }
        return models;
    }

    private String listing(List<Model> models) {
        String newline = pick("\n", "\r\n");
        StringBuilder listing = new StringBuilder(pick("", "\033[2KLoading models…" + newline));
        listing.append(colour("Available models")).append(newline).append(newline);
        for (Model model : models) {
            listing.append(colour(model.id()));
            if (!model.label().equals(model.id())) {
                listing.append(' ').append(colour("- " + model.label().replace(" ", pick(" ", "  "))));
            }
            listing.append(pick("", "\u200B\u200B"));
            listing.append(
                    colour(model.isDefault() ? pick(" (default)", " (current, default)") : pick("", " (current)")));
            listing.append(newline);
        }
        return listing + newline + colour("Tip: use --model <id> - or /model - to switch.");
    }

    private String colour(String text) {
        return pick(text, "\033[36m" + text + "\033[39m");
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static ModelList read(String stdout) {
        return ModelListing.read(
                new VendorCli.Printed(true, false, TerminalText.plain(stdout), ""),
                new CursorFailures("cursor", "", Clock.systemUTC()));
    }
}
