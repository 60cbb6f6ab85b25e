package dev.agentbridge.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The models that an agent's account offers.
 *
 * @param complete false when the listing may have been cut short
 * @param problem why the status is not {@code OK}, or the CLI's own words for an empty list
 */
public record ModelList(
        Status status,
        List<Model> models,
        boolean complete,
        @Nullable String problem) {
    public static ModelList unavailable(Status status, String problem) {
        return new ModelList(status, List.of(), false, problem);
    }

    /**
     * One model. {@code retainsData} is true if Cursor marks it {@code (NO ZDR)}, for no zero data retention. That mark
     * also stays in {@code label}.
     */
    public record Model(String id, String label, boolean isDefault, boolean retainsData) {
        /** Returns the model as one line of a listing. */
        public String line() {
            return id + " - " + label + (isDefault && !label.contains("default") ? " (default)" : "");
        }
    }
}
