// test-javac: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
import java.lang.module.Configuration;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Readability and exports as linking sees them, in layers that are made and changed at run time. */
public class Modules {
    static class Loader extends ClassLoader {
        Loader() { super("layer", Modules.class.getClassLoader()); }

        /** A public class whose initialiser refers to the class `target`. */
        String define(String name, String target) {
            byte[] bytes = ClassFile.of().build(ClassDesc.of(name), builder -> builder
                .withFlags(ClassFile.ACC_PUBLIC)
                .withMethodBody("<clinit>", ConstantDescs.MTD_void, ClassFile.ACC_STATIC,
                                code -> code.ldc(ClassDesc.of(target)).pop().return_()));
            defineClass(name, bytes, 0, bytes.length);
            return name;
        }

        void report(String name, String target) throws Exception {
            try {
                Class.forName(define(name, target), true, this);
                System.out.println(name + " reaches " + target);
            } catch (IllegalAccessError error) {
                System.out.println(withoutHashes(error));
            }
        }
    }

    static String withoutHashes(Throwable error) {
        return error.getMessage().replaceAll("@(0x)?[0-9a-f]{4,}", "@");
    }

    static ModuleLayer.Controller layer(Loader loader, ModuleDescriptor... descriptors) {
        Set<ModuleReference> references = new java.util.HashSet<>();
        for (ModuleDescriptor descriptor : descriptors)
            references.add(new ModuleReference(descriptor, null) {
                public ModuleReader open() { throw new UnsupportedOperationException(); }
            });
        ModuleFinder finder = new ModuleFinder() {
            public Set<ModuleReference> findAll() { return references; }
            public Optional<ModuleReference> find(String name) {
                return references.stream().filter(each -> each.descriptor().name().equals(name)).findAny();
            }
        };
        Configuration configuration = ModuleLayer.boot().configuration().resolve(
            finder, ModuleFinder.of(), references.stream().map(each -> each.descriptor().name()).toList());
        return ModuleLayer.defineModules(configuration, List.of(ModuleLayer.boot()), name -> loader);
    }

    static ModuleDescriptor module(String name, String... packages) {
        return ModuleDescriptor.newModule(name).version("1.2").packages(Set.of(packages)).build();
    }

    static WeakReference<Loader> changingLayer() throws Exception {
        Loader loader = new Loader();
        ModuleLayer.Controller controller = layer(loader, module("a", "a"), module("b", "b.inner"));
        Module a = controller.layer().findModule("a").get(), b = controller.layer().findModule("b").get();
        loader.define("b.inner.Target", "java.lang.Object");
        loader.report("a.Unread", "b.inner.Target");
        controller.addReads(a, b);
        loader.report("a.Unexported", "b.inner.Target");
        controller.addExports(b, "b.inner", a);
        loader.report("a.Allowed", "b.inner.Target");
        loader.report("Outside", "b.inner.Target");
        loader.report("a.Before", "Modules");
        controller.addReads(a, Modules.class.getModule());
        loader.report("a.After", "Modules");
        try {
            System.out.println((Runnable) java.lang.reflect.Array.newInstance(loader.loadClass("a.After"), 0));
        } catch (ClassCastException error) {
            System.out.println(withoutHashes(error));
        }
        return new WeakReference<>(loader);
    }

    static void refused(Loader loader, ModuleDescriptor descriptor) {
        try {
            layer(loader, descriptor);
        } catch (LayerInstantiationException error) {
            System.out.println(withoutHashes(error));
        }
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println(int.class.getModule() + " " + void.class.getModule() + " " + long[][].class.getModule()
                           + " " + Object.class.getModule() + " " + java.sql.Date[].class.getModule());
        try {
            System.out.println(jdk.internal.misc.VM.initLevel());
        } catch (IllegalAccessError error) {
            System.out.println(withoutHashes(error));
        }
        // A proxy of the boot loader is in a package that has no location, and so is not listed.
        java.lang.reflect.Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (proxy, method, values) -> null);
        System.out.println(List.of(Package.getPackages()).contains(String.class.getPackage()));

        System.out.println(String.class.getResourceAsStream("String.class").read());

        WeakReference<Loader> dropped = changingLayer();
        for (int i = 0; i < 10 && dropped.get() != null; i++)
            System.gc();
        System.out.println("unloaded " + (dropped.get() == null));

        Loader loader = new Loader();
        loader.define("taken.First", "java.lang.Object");
        refused(loader, module("late", "taken"));
        layer(loader, module("once", "p"));
        refused(loader, module("once", "q"));
        refused(loader, module("twice", "p"));
        refused(loader, module("forbidden", "java.mine"));
    }
}
