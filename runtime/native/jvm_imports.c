// Every JVM_* function that the JDK's libraries import.
//
// Those libraries bind all their imports when they are opened, so each name must exist. Most are only called
// by JNI wrappers that never run, because the native method is a builtin. The names are weak: a file that has
// to implement one simply defines it.
#include "runtime/native/native.h"

// clang-format off
#define JVM_IMPORTS(X) \
    X(ActiveProcessorCount) X(AddModuleExports) X(AddModuleExportsToAll) X(AddModuleExportsToAllUnnamed) \
    X(AddReadsModule) X(AreNestMates) X(ArrayCopy) X(AssertionStatusDirectives) X(BeforeHalt) \
    X(CallStackWalk) X(ConstantPoolGetClassAt) X(ConstantPoolGetClassAtIfLoaded) \
    X(ConstantPoolGetClassRefIndexAt) X(ConstantPoolGetDoubleAt) X(ConstantPoolGetFieldAt) \
    X(ConstantPoolGetFieldAtIfLoaded) X(ConstantPoolGetFloatAt) X(ConstantPoolGetIntAt) \
    X(ConstantPoolGetLongAt) X(ConstantPoolGetMemberRefInfoAt) X(ConstantPoolGetMethodAt) \
    X(ConstantPoolGetMethodAtIfLoaded) X(ConstantPoolGetNameAndTypeRefIndexAt) \
    X(ConstantPoolGetNameAndTypeRefInfoAt) X(ConstantPoolGetSize) X(ConstantPoolGetStringAt) \
    X(ConstantPoolGetTagAt) X(ConstantPoolGetUTF8At) X(CreateThreadSnapshot) X(CurrentCarrierThread) \
    X(CurrentThread) X(CurrentTimeMillis) X(DefineArchivedModules) X(DefineClassWithSource) \
    X(DefineModule) X(DesiredAssertionStatus) X(DumpClassListToFile) X(DumpDynamicArchive) X(DumpThreads) \
    X(EnsureMaterializedForStackWalk_func) X(ExpandStackFrameInfo) X(FillInStackTrace) \
    X(FindClassFromBootLoader) X(FindClassFromCaller) X(FindClassFromClass) X(FindLibraryEntry) \
    X(FindLoadedClass) X(FindPrimitiveClass) X(FindScopedValueBindings) X(FindSignal) X(FreeMemory) X(GC) \
    X(GetAllThreads) X(GetAndClearReferencePendingList) X(GetArrayElement) X(GetArrayLength) \
    X(GetCDSConfigStatus) X(GetCPClassNameUTF) X(GetCPFieldClassNameUTF) X(GetCPFieldModifiers) \
    X(GetCPFieldSignatureUTF) X(GetCPMethodClassNameUTF) X(GetCPMethodModifiers) X(GetCPMethodNameUTF) \
    X(GetCPMethodSignatureUTF) X(GetCallerClass) X(GetClassAccessFlags) X(GetClassAnnotations) \
    X(GetClassCPEntriesCount) X(GetClassCPTypes) X(GetClassConstantPool) X(GetClassDeclaredConstructors) \
    X(GetClassDeclaredFields) X(GetClassDeclaredMethods) X(GetClassFieldsCount) X(GetClassFileVersion) \
    X(GetClassInterfaces) X(GetClassMethodsCount) X(GetClassNameUTF) X(GetClassSignature) \
    X(GetClassTypeAnnotations) X(GetDeclaredClasses) X(GetDeclaringClass) X(GetEnclosingMethodInfo) \
    X(GetExtendedNPEMessage) X(GetFieldIxModifiers) X(GetFieldTypeAnnotations) X(GetManagement) \
    X(GetMethodIxArgsSize) X(GetMethodIxByteCode) X(GetMethodIxByteCodeLength) \
    X(GetMethodIxExceptionIndexes) X(GetMethodIxExceptionTableEntry) X(GetMethodIxExceptionTableLength) \
    X(GetMethodIxExceptionsCount) X(GetMethodIxLocalsCount) X(GetMethodIxMaxStack) \
    X(GetMethodIxModifiers) X(GetMethodIxNameUTF) X(GetMethodIxSignatureUTF) X(GetMethodParameters) \
    X(GetMethodTypeAnnotations) X(GetNanoTimeAdjustment) X(GetNestHost) X(GetNestMembers) \
    X(GetNextThreadIdOffset) X(GetPermittedSubclasses) X(GetPrimitiveArrayElement) X(GetProperties) \
    X(GetRandomSeedForDumping) X(GetRecordComponents) X(GetSimpleBinaryName) X(GetStackTrace) \
    X(GetSystemPackage) X(GetSystemPackages) X(GetTemporaryDirectory) X(GetVmArguments) X(Halt) \
    X(HasReferencePendingList) X(HoldsLock) X(IHashCode) X(InitAgentProperties) X(InitClassName) \
    X(InitStackTraceElement) X(InitStackTraceElementArray) X(InitializeFromArchive) X(InternString) \
    X(Interrupt) X(InvokeMethod) X(IsConstructorIx) X(IsContainerized) X(IsContinuationsSupported) \
    X(IsFinalizationEnabled) X(IsForeignLinkerSupported) X(IsHiddenClass) X(IsInterface) \
    X(IsPreviewEnabled) X(IsRecord) X(IsSameClassPackage) X(IsStaticallyLinked) X(IsSupportedJNIVersion) \
    X(IsUseContainerSupport) X(IsVMGeneratedMethodIx) X(LatestUserDefinedLoader) X(LoadLibrary) \
    X(LoadZipLibrary) X(LogLambdaFormInvoker) X(LookupDefineClass) X(LookupLambdaProxyClassFromArchive) \
    X(MaxMemory) X(MaxObjectInspectionAge) X(MoreStackWalk) X(NanoTime) X(NativePath) \
    X(NeedsClassInitBarrierForCDS) X(NewArray) X(NewInstanceFromConstructor) X(NewMultiArray) \
    X(PhantomReferenceRefersTo) X(PrintWarningAtDynamicAgentLoad) X(RaiseSignal) X(RawMonitorCreate) \
    X(RawMonitorDestroy) X(RawMonitorEnter) X(RawMonitorExit) X(ReferenceClear) X(ReferenceRefersTo) \
    X(RegisterContinuationMethods) X(RegisterLambdaProxyClassForArchiving) X(RegisterSignal) \
    X(ReleaseUTF) X(ReportFinalizationComplete) X(ScopedValueCache) X(SetArrayElement) \
    X(SetBootLoaderUnnamedModule) X(SetCurrentThread) X(SetNativeThreadName) X(SetPrimitiveArrayElement) \
    X(SetScopedValueCache) X(SetStackWalkContinuation) X(SetThreadPriority) X(SleepNanos) X(StartThread) \
    X(TakeVirtualThreadListToUnblock) X(TotalMemory) X(UnloadLibrary) X(VirtualThreadDisableSuspend) \
    X(VirtualThreadEnd) X(VirtualThreadMount) X(VirtualThreadPinnedEvent) X(VirtualThreadStart) \
    X(VirtualThreadUnmount) X(WaitForReferencePendingList) X(Yield)
// clang-format on

#define X(name) \
    JNIEXPORT __attribute__((weak, cold)) void JVM_##name(void) { \
        fatal("native code called JVM_%s, which aotc does not offer to native code", #name); \
    }
JVM_IMPORTS(X)
