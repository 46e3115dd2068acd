import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.ModuleEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.classfile.constantpool.Utf8Entry;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;

/**
 * Gathers the modules of the JDK that a program may use: those that any of its classes names, whether or not training
 * reached that class. jlink adds the modules that these require.
 */
final class NeededModules {
    private static final Pattern CLASS_IN_DESCRIPTOR = Pattern.compile("L([\\w/$]+)[;<]");

    private final Map<String, String> modulesByPackage = new HashMap<>();
    private final Set<String> names = new TreeSet<>(Set.of("java.base"));

    NeededModules() {
        for (ModuleReference module : ModuleFinder.ofSystem().findAll())
            for (String name : module.descriptor().packages())
                modulesByPackage.put(name.replace('.', '/'), module.descriptor().name());
    }

    Set<String> names() {
        return names;
    }

    void require(String... modules) {
        addIfInJdk(modules);
        for (String module : modules)
            if (!names.contains(module))
                throw new Bundler.Refusal("the JDK has no module " + module + "; aotc run --list-modules lists them");
    }

    void addIfInJdk(String... modules) {
        for (String module : modules)
            if (ModuleFinder.ofSystem().find(module).isPresent())
                names.add(module);
    }

    /** Every lookup of locale data loads that module's providers, but only some go on to load its data. */
    void addRecordedClass(String name) {
        if (!name.matches("sun/util/resources/(cldr/)?provider/.*"))
            addClass(name);
    }

    /** The name has slashes. */
    private void addClass(String name) {
        String module = modulesByPackage.get(name.substring(0, Math.max(0, name.lastIndexOf('/'))));
        if (module != null)
            names.add(module);
    }

    void addReferencesIn(Path folder) throws IOException {
        for (Path path : Trees.list(folder)) {
            if (!Files.isRegularFile(path))
                continue;
            if (path.toString().endsWith(".class"))
                addReferencesOfClass(Files.readAllBytes(path));
            else if (path.getParent().equals(folder) || path.toString().endsWith(".jar"))
                addReferencesInJar(path);
        }
    }

    private void addReferencesInJar(Path path) throws IOException {
        try (ZipFile jar = new ZipFile(path.toFile())) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                try (InputStream content = jar.getInputStream(entry)) {
                    if (entry.getName().endsWith(".class"))
                        addReferencesOfClass(content.readAllBytes());
                    else if (entry.getName().endsWith(".jar"))
                        addReferencesInNestedJar(new ZipInputStream(content));
                }
            }
        }
    }

    /** As in a Spring Boot JAR. */
    private void addReferencesInNestedJar(ZipInputStream jar) throws IOException {
        for (ZipEntry entry = jar.getNextEntry(); entry != null; entry = jar.getNextEntry())
            if (entry.getName().endsWith(".class"))
                addReferencesOfClass(jar.readAllBytes());
    }

    private void addReferencesOfClass(byte[] bytes) {
        try {
            for (PoolEntry constant : ClassFile.of().parse(bytes).constantPool()) {
                if (constant instanceof ClassEntry type)
                    addClass(type.asInternalName());
                else if (constant instanceof ModuleEntry module)
                    addIfInJdk(module.name().stringValue());
                else if (constant instanceof Utf8Entry text)
                    addClassesInDescriptor(text.stringValue());
            }
        } catch (IllegalArgumentException malformed) {
            // It can never be loaded, so it needs nothing.
        }
    }

    private void addClassesInDescriptor(String text) {
        if (text.indexOf(';') < 0)
            return;
        for (Matcher matcher = CLASS_IN_DESCRIPTOR.matcher(text); matcher.find();)
            addClass(matcher.group(1));
    }
}
