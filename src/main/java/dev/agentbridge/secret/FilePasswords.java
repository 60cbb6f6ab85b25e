package dev.agentbridge.secret;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the passwords in a file by their setting's name or their position, however ordinary the values look. */
final class FilePasswords {
    /** A shorter value would appear in too many texts by chance. */
    static final int SHORTEST = 6;

    private static final int LONGEST = 8192;

    /**
     * Matches the start of a setting. It may be inside another setting's value, as in a connection string, or follow a
     * line number.
     */
    private static final Pattern NAME = Pattern.compile("(?<![\\w.-])(?<name>[\\w.-]++)[\"']?\\s*+[:=]");

    static final Pattern SETTING =
            Pattern.compile(NAME + ">?\\s*+(?:\"(?<double>[^\"]*+)\"|'(?<single>[^']*+)'|(?<bare>\\S++))");

    private static final Pattern URL_PASSWORD = Pattern.compile("(?:://|[=\"'])[^/:@\\s=\"']*+:([^@/\\s]{1,500}+)@");
    private static final Pattern LOGIN = Pattern.compile("^[\\w.@-]++:([^/\\s]++)$");
    private static final Pattern ELEMENT = Pattern.compile("<([\\w.-]++)[^<>]{0,200}+>([^<>]++)</");
    private static final Pattern NETRC = Pattern.compile("(?:^|\\s)password\\s++(\\S++)");
    private static final Pattern PGPASS = Pattern.compile("^[^:\\s]++:(?:\\d++|\\*):[^:\\s]++:[^:\\s]++:(.++)");
    private static final Pattern COLUMN_BREAK = Pattern.compile("\"?[,;\t]\"?|^\"|\"$");
    private static final Pattern SHORT_NAME = Pattern.compile("(?i)(.*[._-])?(pw|pwd|pass|pin)");

    /** A setting with such a name, like {@code JWT_ISSUER}, describes a key or a token and does not hold one. */
    private static final Pattern DESCRIBING_NAME =
            Pattern.compile("(?i).*[._-](algorithm|audience|header|issuer|name|prefix)");

    /** Matches a sample value that nobody has filled in, or a URL that holds no secret. */
    private static final Pattern NO_PASSWORD =
            Pattern.compile("(?i:your[_-][a-z_-]+|(change|replace)[_-][a-z_-]+|<[a-z _-]+>|x+)"
                    + "|https?://[\\w.-]++(:\\d++)?[a-z/-]*+");

    /** Hiding these would garble ordinary sentences and protect nothing. */
    private static final Set<String> PLACEHOLDERS = Set.of(
            "changeme",
            "default",
            "development",
            "example",
            "localhost",
            "mariadb",
            "password",
            "postgres",
            "production",
            "required",
            "secret",
            "string",
            "testing",
            "undefined");

    private FilePasswords() {}

    /**
     * Returns the passwords in these lines.
     *
     * @param file the file that the lines come from, or null if they are other text that includes a file's content
     * @param worthReading picks the lines whose passwords the caller cares about, because parsing every line is slow
     */
    static Stream<String> in(@Nullable Path file, List<String> lines, Predicate<String> worthReading) {
        boolean isCode = file != null && SecretFiles.isCode(file);
        String name = file == null ? "" : String.valueOf(file.getFileName()).toLowerCase(Locale.ROOT);
        Stream<String> byPlace = Stream.empty();
        if (name.contains("netrc") || name.contains("authinfo")) {
            byPlace = lines.stream().flatMap(line -> found(NETRC, line));
        } else if (name.matches(".*\\.[ct]sv") && !lines.isEmpty()) {
            byPlace = inColumns(lines);
        } else if (file != null && lines.size() == 1 && !lines.get(0).matches(".*[\\s=].*")) {
            byPlace = lines.stream();
        }
        return Stream.concat(
                        byPlace,
                        lines.stream()
                                .filter(line -> line.contains(":") || line.contains("=") || line.contains("<"))
                                .filter(worthReading)
                                .flatMap(line -> inLine(line, isCode)))
                .map(String::strip)
                .filter(value -> value.length() >= SHORTEST
                        && !PLACEHOLDERS.contains(value.toLowerCase(Locale.ROOT))
                        && !NO_PASSWORD.matcher(value).matches());
    }

    /**
     * Returns the value in a match of {@link #SETTING}. In source code, unquoted text is an expression, so it doesn't
     * count.
     */
    static Stream<String> valueOf(Matcher setting, boolean isCode) {
        return Stream.of(setting.group("double"), setting.group("single"), isCode ? null : setting.group("bare"))
                .flatMap(Stream::ofNullable);
    }

    static boolean namesAPassword(String name) {
        return (SecretNames.looksSecret(name) && !DESCRIBING_NAME.matcher(name).matches())
                || SHORT_NAME.matcher(name).matches();
    }

    private static Stream<String> inLine(String line, boolean isCode) {
        List<String> values = new ArrayList<>();
        for (Matcher name = NAME.matcher(line); name.find(); ) {
            if (!namesAPassword(name.group("name"))) {
                continue;
            }
            String rest = line.substring(name.start(), Math.min(line.length(), name.end() + LONGEST));
            Matcher setting = SETTING.matcher(rest);
            if (setting.lookingAt()) {
                valueOf(setting, isCode)
                        .flatMap(value -> Stream.concat(Stream.of(value), found(LOGIN, value)))
                        .forEach(values::add);
                // In YAML and in properties files, an unquoted value extends to the end of the line.
                if (!isCode && setting.group("bare") != null) {
                    values.add(rest.substring(setting.start("bare")).replaceFirst("\\s#.*", ""));
                    // In a connection string or a query, the value ends where the next setting begins.
                    values.add(setting.group("bare").replaceFirst("[;&]\\w++[ =].*|[;&]\\w*+$|[\"'].*", ""));
                }
            }
        }
        ELEMENT.matcher(line)
                .results()
                .filter(element -> namesAPassword(element.group(1)))
                .forEach(element -> values.add(element.group(2)));
        return Stream.of(values.stream(), found(URL_PASSWORD, line), found(PGPASS, line))
                .flatMap(part -> part);
    }

    private static Stream<String> inColumns(List<String> rows) {
        String[] titles = COLUMN_BREAK.split(rows.get(0), -1);
        int[] secret = IntStream.range(0, titles.length)
                .filter(column -> namesAPassword(titles[column]))
                .toArray();
        return rows.stream()
                .skip(secret.length == 0 ? rows.size() : 1)
                .map(row -> COLUMN_BREAK.split(row, -1))
                .flatMap(cells -> IntStream.of(secret)
                        .filter(column -> column < cells.length)
                        .mapToObj(column -> cells[column]));
    }

    private static Stream<String> found(Pattern pattern, String line) {
        return pattern.matcher(line).results().map(match -> match.group(1));
    }
}
