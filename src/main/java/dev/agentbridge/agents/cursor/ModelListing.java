package dev.agentbridge.agents.cursor;

import dev.agentbridge.agents.VendorCli;
import dev.agentbridge.agents.stream.TerminalText;
import dev.agentbridge.model.ModelList;
import dev.agentbridge.model.Status;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the output of {@code cursor-agent models}, which has no JSON form. */
final class ModelListing {
    private static final Pattern ROW = Pattern.compile("([A-Za-z0-9][\\w.:/@+\\[\\]=,-]*+)(?: - (.*))?");
    private static final Pattern MARKER = Pattern.compile("\\s*\\((current|default|current, default)\\)");
    private static final Pattern INVISIBLE = Pattern.compile("\\p{Cf}");
    private static final Pattern SPACES = Pattern.compile("\\h+");

    private ModelListing() {}

    static ModelList read(VendorCli.Printed reply, CursorFailures failures) {
        ModelList list = parse(reply.stdout());
        if (reply.succeeded() && !list.models().isEmpty()) {
            return list;
        }
        String said = (reply.stderr() + "\n" + reply.stdout()).strip();
        Optional<String> none = said.lines()
                .filter(line -> line.contains("No models available"))
                .findFirst();
        if (reply.succeeded() && none.isPresent()) {
            return new ModelList(
                    Status.OK, List.of(), true, none.get().substring(none.get().indexOf("No models")));
        }
        return failures.recognise(said)
                .map(failure -> ModelList.unavailable(failure.status(), failure.error()))
                .orElseGet(() -> ModelList.unavailable(
                        Status.FAILED, ("`cursor-agent models` listed nothing. " + TerminalText.ends(said)).strip()));
    }

    /**
     * Returns why the model may retain data. The result is empty only if the list shows the model without the label (NO
     * ZDR).
     */
    static Optional<String> retentionDoubt(@Nullable String model, Supplier<ModelList> listing) {
        if (model == null) {
            return Optional.of("no model was given");
        }
        String id = model.replaceFirst("\\[.*", "").strip();
        if (id.equalsIgnoreCase("auto")) {
            return Optional.of("auto may pick any model");
        }
        ModelList list = listing.get();
        if (list.status() != Status.OK || list.models().isEmpty()) {
            return Optional.of("the model list is unavailable (" + list.problem() + ")");
        }
        if (list.models().stream().anyMatch(row -> row.retainsData() && row.id().equalsIgnoreCase(id))) {
            return Optional.of(id + " is labelled (NO ZDR)");
        }
        // The last row of a list that was cut short may have lost its label.
        int wholeRows = list.models().size() - (list.complete() ? 0 : 1);
        boolean listed =
                list.models().stream().limit(wholeRows).anyMatch(row -> row.id().equals(id));
        return listed
                ? Optional.empty()
                : Optional.of(id + " is not in the model list" + (list.complete() ? "" : ", which was cut short"));
    }

    /** Parses the rows. The "Tip:" line that follows them is the only sign that the listing is complete. */
    private static ModelList parse(String listing) {
        boolean complete = listing.lines()
                .dropWhile(line -> !line.contains("Available models") && !line.contains(" - "))
                .anyMatch(line -> line.strip().startsWith("Tip:"));
        // A row that was cut short may have lost a part of its id, or its (NO ZDR) label.
        String wholeRows = listing.substring(0, listing.lastIndexOf('\n') + 1);
        Map<String, ModelList.Model> models = new LinkedHashMap<>();
        boolean underHeading = false;
        for (String raw : wholeRows.lines().toList()) {
            String line = SPACES.matcher(INVISIBLE.matcher(raw).replaceAll(""))
                    .replaceAll(" ")
                    .strip();
            underHeading |= line.contains("Available models");
            Matcher row = ROW.matcher(MARKER.matcher(line).replaceAll(""));
            // A single word counts as an id without a label only below the heading.
            if (row.matches() && (underHeading || row.group(2) != null)) {
                String id = row.group(1);
                String label = Objects.requireNonNullElse(row.group(2), id);
                boolean retainsData = label.toUpperCase(Locale.ROOT).contains("NO ZDR");
                models.putIfAbsent(id, new ModelList.Model(id, label, line.contains("default)"), retainsData));
            }
        }
        return new ModelList(Status.OK, List.copyOf(models.values()), complete, null);
    }
}
