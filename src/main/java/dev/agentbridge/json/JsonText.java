package dev.agentbridge.json;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.agentbridge.json.JsonSpan.Member;
import dev.agentbridge.model.Refusal;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A JSON object as its author typed it, comments included. An edit splices the text at the parser's offsets, so that
 * everything else stays as it was. Ambiguous text, such as a key that appears twice, causes a {@link Refusal} that
 * names the line.
 */
public final class JsonText {
    private static final Pattern LINE_BREAK = Pattern.compile("\r\n|\r|\n");

    private final String text;
    private final JsonSpan root;
    private final JsonStyle style;

    private JsonText(String text, JsonSpan root, boolean asBytes) {
        this.text = text;
        this.root = root;
        String indent =
                root.members().isEmpty() ? "" : indentAt(root.members().get(0).start());
        this.style = new JsonStyle(newlineOf(text), indent.isEmpty() ? "  " : indent, asBytes);
    }

    /** Text that is empty, or holds only comments, gains an empty object. */
    public static JsonText parse(String text, boolean asBytes) throws IOException {
        try (JsonParser parser = Json.byHand().createParser(text.toCharArray())) {
            if (parser.nextToken() == null) {
                String newline = newlineOf(text);
                return parse(
                        text + (text.isEmpty() || text.endsWith(newline) ? "" : newline) + "{}" + newline, asBytes);
            }
            JsonText parsed = new JsonText(text, JsonSpan.read(parser), asBytes);
            if (!parsed.root.isObject()) {
                throw parsed.fault(parsed.root.start(), "expected a JSON object");
            }
            if (parser.nextToken() != null) {
                throw parsed.fault(JsonSpan.tokenStart(parser), "unexpected text after the end of the JSON object");
            }
            return parsed;
        } catch (JsonProcessingException e) {
            JsonLocation where = e.getLocation();
            // Jackson's message quotes the bad token, which in a settings file may be an API key.
            String cause = e.getOriginalMessage()
                    .replaceFirst("(?s)( \\((for |start marker)|: enable `).*", "")
                    .replaceAll("'[^' ]{8,}'", "'…'");
            throw new Refusal((where == null ? "" : "line " + where.getLineNr() + ": ") + cause);
        }
    }

    public String text() {
        return text;
    }

    /** Returns a missing node if there is no such member. */
    public JsonNode get(String... path) throws IOException {
        Optional<JsonSpan> found = find(List.of(path));
        if (found.isEmpty()) {
            return Json.object().missingNode();
        }
        try (JsonParser parser = Json.byHand()
                .createParser(style.decode(
                        text.substring(found.get().start(), found.get().end())))) {
            parser.nextToken();
            return JsonTrees.read(parser);
        }
    }

    /** Replaces a member's value or adds the member, with any objects above it that are missing. */
    public JsonText with(JsonNode value, String... path) throws IOException {
        if (get(path).equals(value)) {
            return this;
        }
        Optional<JsonSpan> present = find(List.of(path));
        if (present.isPresent()) {
            JsonSpan old = present.get();
            return edited(text.substring(0, old.start())
                    + style.block(value, indentAt(old.start()))
                    + text.substring(old.end()));
        }
        String[] above = Arrays.copyOf(path, path.length - 1);
        String name = path[above.length];
        Optional<JsonSpan> parent = find(List.of(above));
        return parent.isPresent()
                ? append(parent.get(), style.label(name), value)
                : with(Json.object().set(name, value), above);
    }

    /**
     * Appends an item to an array, unless the array already has it. Creates the array and any objects above it that are
     * missing.
     */
    public JsonText withItem(JsonNode item, String... path) throws IOException {
        Optional<JsonSpan> array = find(List.of(path));
        if (array.isEmpty()) {
            return with(Json.array(), path).withItem(item, path);
        }
        JsonNode items = get(path);
        if (!items.isArray()) {
            throw fault(array.get().start(), "expected a list for \"" + path[path.length - 1] + "\"");
        }
        return items.valueStream().anyMatch(item::equals) ? this : append(array.get(), "", item);
    }

    public JsonText without(String... path) throws IOException {
        Optional<JsonSpan> parent = find(List.of(path).subList(0, path.length - 1));
        Optional<Member> found = parent.flatMap(object -> member(object, path[path.length - 1]));
        return found.isEmpty() ? this : without(parent.orElseThrow(), found.get());
    }

    /** Removes each item of an array that equals this one. */
    public JsonText withoutItem(JsonNode item, String... path) throws IOException {
        JsonNode items = get(path);
        int index = items.isArray() ? items.valueStream().toList().indexOf(item) : -1;
        if (index < 0) {
            return this;
        }
        JsonSpan array = find(List.of(path)).orElseThrow();
        return without(array, array.members().get(index)).withoutItem(item, path);
    }

    private JsonText without(JsonSpan parent, Member member) throws IOException {
        int end = member.value().end();
        int comma = commaAfter(member);
        StringBuilder result = new StringBuilder(text);
        if (comma >= 0) {
            result.deleteCharAt(comma);
        }
        // The space before the member is removed too, except for a line break that the rest of its line still needs.
        boolean endsLine = result.substring(end).lines().findFirst().orElse("").isBlank();
        int gap = text.substring(0, member.start()).stripTrailing().length();
        result.delete(endsLine || !breaksLine(gap, member.start()) ? gap : member.start(), end);
        List<Member> members = parent.members();
        if (comma < 0 && members.size() > 1) {
            result.deleteCharAt(commaAfter(members.get(members.size() - 2)));
        }
        return edited(result.toString());
    }

    /** {@code label} is empty in an array. */
    private JsonText append(JsonSpan object, String label, JsonNode value) throws IOException {
        String outer = indentAt(object.start());
        int at = text.substring(0, object.end() - 1).stripTrailing().length();
        StringBuilder result = new StringBuilder(text);
        if (object.members().isEmpty()) {
            String closing = breaksLine(at, object.end()) ? "" : style.newline() + outer;
            return edited(result.insert(at, style.memberLine(label, value, outer + style.indentUnit()) + closing)
                    .toString());
        }
        Member last = object.members().get(object.members().size() - 1);
        boolean trailingComma = commaAfter(last) >= 0;
        String added = breaksLine(at, object.end())
                ? style.memberLine(label, value, indentAt(last.start()))
                : " " + label + style.inline(value);
        result.insert(at, trailingComma ? added + "," : added);
        return edited((trailingComma ? result : result.insert(last.value().end(), ',')).toString());
    }

    private Optional<JsonSpan> find(List<String> path) {
        Optional<JsonSpan> found = Optional.of(root);
        for (String name : path) {
            found = found.flatMap(object -> member(object, name)).map(Member::value);
        }
        return found;
    }

    private Optional<Member> member(JsonSpan object, String name) {
        if (!object.isObject()) {
            throw fault(object.start(), "expected an object that can hold \"" + name + "\"");
        }
        List<Member> named = object.members().stream()
                .filter(member -> member.name().equals(name))
                .toList();
        if (named.size() > 1) {
            throw fault(named.get(1).start(), "\"" + name + "\" appears twice, and only one would count");
        }
        return named.stream().findFirst();
    }

    /**
     * Returns the offset of the comma that follows a member, or -1. Only spaces and comments can come between the two.
     */
    private int commaAfter(Member member) {
        int at = member.value().end();
        while (",}]".indexOf(text.charAt(at)) < 0) {
            if (text.startsWith("/*", at)) {
                at = text.indexOf("*/", at + 2) + 2;
            } else if (text.startsWith("//", at)) {
                at += text.substring(at).lines().findFirst().orElseThrow().length();
            } else {
                at++;
            }
        }
        return text.charAt(at) == ',' ? at : -1;
    }

    private String indentAt(int offset) {
        int start = Math.max(text.lastIndexOf('\n', offset), text.lastIndexOf('\r', offset)) + 1;
        int end = start;
        while (text.charAt(end) == ' ' || text.charAt(end) == '\t') {
            end++;
        }
        return text.substring(start, end);
    }

    private boolean breaksLine(int from, int to) {
        return LINE_BREAK.matcher(text).region(from, to).find();
    }

    private JsonText edited(String changed) throws IOException {
        return parse(changed, style.asBytes());
    }

    private Refusal fault(int offset, String cause) {
        return new Refusal("line " + text.substring(0, offset + 1).lines().count() + ": " + cause);
    }

    private static String newlineOf(String text) {
        Matcher first = LINE_BREAK.matcher(text);
        return first.find() ? first.group() : "\n";
    }
}
