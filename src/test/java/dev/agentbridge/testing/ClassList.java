package dev.agentbridge.testing;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * The list from which the JVM makes a class archive. The JVM generates a class for each lambda that the archive lacks,
 * which is slow, and a few training runs reach only some of ours. So our lambdas are read from the jar instead.
 */
final class ClassList {
    private static final String OURS = "dev/agentbridge/";
    private static final String JACKSON = "com/fasterxml/jackson/databind/";
    private static final String LAMBDA = "@lambda-proxy ";
    private static final Map<Integer, String> CALL_KINDS = Map.of(
            Opcodes.H_INVOKEVIRTUAL, "REF_invokeVirtual",
            Opcodes.H_INVOKESTATIC, "REF_invokeStatic",
            Opcodes.H_INVOKESPECIAL, "REF_invokeSpecial",
            Opcodes.H_NEWINVOKESPECIAL, "REF_newInvokeSpecial",
            Opcodes.H_INVOKEINTERFACE, "REF_invokeInterface");

    private ClassList() {}

    /** Joins the lists that {@code -XX:DumpLoadedClassList} wrote with the jar's own classes and lambdas. */
    static List<String> of(List<Path> trained, Path jar) throws IOException {
        Set<String> classes = new LinkedHashSet<>();
        for (Path list : trained) {
            // Newer JVMs number the classes of each list, and would refuse a number that comes twice.
            Files.readAllLines(list).stream()
                    .filter(line -> !line.contains(" source: ") && !line.startsWith(LAMBDA + OURS))
                    .forEach(line -> classes.add(line.replaceFirst(" id: \\d+$", "")));
        }
        // A lambda that a class makes in two places needs both of its lines.
        List<String> lambdas = new ArrayList<>();
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                String name = entry.getName();
                if (name.endsWith(".class") && (name.startsWith(OURS) || name.startsWith(JACKSON))) {
                    classes.add(name.substring(0, name.lastIndexOf('.')));
                    try (InputStream bytes = zip.getInputStream(entry)) {
                        addLambdas(new ClassReader(bytes), lambdas);
                    }
                }
            }
        }
        List<String> lines = new ArrayList<>(classes);
        lines.addAll(lambdas);
        return lines;
    }

    private static void addLambdas(ClassReader caller, List<String> lines) {
        MethodVisitor code = new MethodVisitor(Opcodes.ASM9) {
            @Override
            public void visitInvokeDynamicInsn(String name, String type, Handle bootstrap, Object... arguments) {
                if (bootstrap.getName().equals("metafactory") && arguments[1] instanceof Handle body) {
                    lines.add(LAMBDA
                            + String.join(
                                    " ",
                                    caller.getClassName(),
                                    name,
                                    type,
                                    arguments[0].toString(),
                                    CALL_KINDS.get(body.getTag()),
                                    body.getOwner(),
                                    body.getName(),
                                    body.getDesc(),
                                    arguments[2].toString()));
                }
            }
        };
        caller.accept(
                new ClassVisitor(Opcodes.ASM9) {
                    @Override
                    public MethodVisitor visitMethod(
                            int access, String name, String type, String signature, String[] exceptions) {
                        return code;
                    }
                },
                ClassReader.SKIP_DEBUG);
    }
}
