# What firstcall knows of other software. docs/causes.md describes the keys. A site's own entries
# belong in etc/firstcall/causes.yaml, since an upgrade replaces this file.
# Above each entry is what it was checked against.

causes:
  # huggingface_hub's manual, "Environment variables". Fetching a file is not this cause.
  - id: hub-out-of-reach
    when:
      code: "*/huggingface_hub/*"
      doing: [network, polling, sleeping]
    unless:
      function: [http_get, xet_get, "*upload*", "*Inference*"]
    owner: huggingface_hub
    summary: waiting for the model hub
    evidence: huggingface_hub waited {time} for the hub to answer. The hub was at {peer}.
    advice:
      - when: {status: 0}
        unless:
          - sampled: [http_get, xet_get, _download_to_tmp_and_move]
          - variable: "HF_HUB_OFFLINE=[1TtYy]*"
        advice: Nothing was downloaded, so the files are in its cache. Have it use them, and not ask for newer ones.
        set: {HF_HUB_OFFLINE: 1}
      - advice: >
          Run it once where the hub can be reached, such as on a login node, which fills the cache.
          Then set HF_HUB_OFFLINE=1 in the job.

  # FFTW's manual, "Planner Flags" and "Words of Wisdom-Saving Plans"
  - id: fftw-planning
    when:
      doing: computing
      function: ["fftw*_mkapiplan", "fftw*_mkplan*", "fftw*_plan_*", "fftw*_measure_execution_time"]
      sampled: "fftw*_measure_execution_time"
    owner: FFTW
    summary: FFTW's planner
    evidence: FFTW spent {time} timing ways to do a transform, to choose the fastest.
    advice: >
      Keep its choices between runs (fftw_export_wisdom_to_filename, fftw_import_wisdom_from_filename),
      or plan with FFTW_ESTIMATE, whose transforms may be slower. Some programs have an option for either.
    who: builder

  # Matplotlib's manual, "Environment variables", and font_manager.py
  - id: matplotlib-fonts
    when:
      code: "*/matplotlib/font_manager.py"
      function: [FontManager.addfont, addfont, findSystemFonts]
      package: matplotlib.font_manager
    owner: matplotlib
    summary: Matplotlib's rebuilding of its font list
    evidence: Matplotlib found no saved list of fonts, and read every font for {time}.
    advice: >
      If a second run does it too, its cache directory cannot be written or does not last. Give it
      one that does. It then looks for your matplotlibrc there too.
    cache: MPLCONFIGDIR

  # Python's manual, "gc". The names are those of 3.8 to 3.15; a stripped Python shows none.
  - id: python-gc
    when:
      doing: computing
      function: [gc_collect_main, _PyGC_Collect, _Py_RunGC, collect_with_callback, "collect.constprop*",
                 visit_decref, visit_reachable, dict_traverse, list_traverse]
    unless:
      - function: [gc_collect, gc_collect_impl, "Py_Finalize*", PyGC_Collect, _PyGC_CollectNoFail]
      - package: "*"
    owner: garbage collector
    summary: Python's garbage collector
    evidence: Python's garbage collector ran for {time}, set off by the making of many objects.
    advice: Call `gc.disable()` before the code that makes them, and `gc.freeze()` and `gc.enable()` after it.

  # Python's manual, "Finding shared libraries"
  - id: find-library
    when:
      function: find_library
      code: "*/ctypes/util.py"
    owner: find_library
    summary: ctypes.util.find_library
    evidence: >
      ctypes.util.find_library took {time}. Each call runs ldconfig, and then gcc and ld if that does
      not know the library.
    advice: Give ctypes.CDLL the library's path or file name, and leave out the search.
    who: builder

  # hwloc's manual, "Components and plugins" and its FAQ on the cost of discovery
  - id: hwloc-x11
    when:
      - {code: "*/hwloc_gl.so", doing: [network, polling]}
      - {function: XOpenDisplay, code: "*/libhwloc*", doing: [network, polling]}
    owner: hwloc
    summary: hwloc's search for X displays
    evidence: hwloc's gl plug-in waited {time} for an X display to answer. It had connected to {peer}.
    advice:
      - when: {variable: "HWLOC_COMPONENTS=?*"}
        advice: Add `-gl` to the list in HWLOC_COMPONENTS, or move that server off ports 6000 to 6009.
      - advice: Leave that plug-in out, or move that server off ports 6000 to 6009.
        set: {HWLOC_COMPONENTS: -gl}

  # The manual of the java command, -XX:+AlwaysPreTouch
  - id: java-pretouch
    when:
      code: "*/libjvm.so"
      function: ["*pretouch*", "*Pretouch*"]
    owner: JVM
    summary: the JVM's touching of its whole heap
    evidence: The JVM touched every page of its heap for {time}, as -XX:+AlwaysPreTouch asks.
    advice: Leave that option out, or give a smaller -Xms. Pages are then touched as they are first used.

  # Julia's manual, "Package Images" and "Environment Variables"
  - id: julia-precompile
    when:
      program: "julia*"
      argument: "--output-ji*"
    owner: julia
    summary: Julia's precompiling of packages
    evidence: Julia had no usable cache of a package, and precompiled for {time}.
    advice:
      - when: {variable: "JULIA_CPU_TARGET=?*"}
        advice: Keep the depot (~/.julia, or JULIA_DEPOT_PATH) between jobs, and the next run will be faster.
      - advice: >
          Keep the depot (~/.julia, or JULIA_DEPOT_PATH) between jobs, and the next run will be faster.
          If it moves between kinds of CPU, name them all in JULIA_CPU_TARGET, and precompile once.

  # Julia's manual, "Performance Tips", on execution latency
  - id: julia-compile
    when:
      program: "julia*"
      phase: [compute, kernel]
      code: ["*/libLLVM*", "*/libjulia-codegen*"]
    owner: julia
    summary: Julia's compiling of methods
    evidence: Julia compiled methods at their first call for {time}.
    advice: >
      `julia --trace-compile=stderr` lists them. Put that code in a package with a PrecompileTools
      workload, which keeps what is compiled.

  # PyTorch's source, torch/utils/file_baton.py and cpp_extension.py
  - id: torch-extension-lock
    when:
      doing: sleeping
      code: "*/torch/utils/file_baton.py"
    owner: torch
    summary: waiting for another build of a PyTorch extension
    evidence: PyTorch waited {time} for another process to build an extension.
    advice: >
      If none is building it, a killed build has left a file named `lock` under TORCH_EXTENSIONS_DIR
      (~/.cache/torch_extensions). Remove it.

  # The filelock package, and any other loop around flock, lockf or fcntl
  - id: polled-lock
    when:
      - {doing: sleeping, lock: "*"}
      - {doing: sleeping, code: "*/filelock/*"}
    owner: "{lock}"
    summary: waiting for a lock
    evidence: It slept for {time} between tries of a lock. The file is {lock}. It was held by {holder}.
    advice: >
      Start after the holder has finished, or give each job its own copy of what the lock guards, such
      as a cache directory.

  # PyTorch's manual, "scaled_dot_product_attention" and torch.backends.cuda
  - id: cudnn-attention-plans
    when:
      phase: jit
      code: "*/libcudnn_engines_runtime_compiled*"
      function: ["*scaled_dot_product*", "*cudnn_SDP*"]
    owner: cuDNN
    summary: cuDNN's compiling of attention plans
    evidence: cuDNN compiled plans for scaled_dot_product_attention for {time}. Each new length needs one.
    advice: >
      Pad the inputs to fewer lengths, or take another back end with
      `torch.backends.cuda.enable_cudnn_sdp(False)`.

  # PyTorch's manual, "Meta device"
  - id: torch-random-weights
    when:
      doing: computing
      code: "*/torch/nn/init.py"
    owner: torch.nn.init
    summary: filling weights with random numbers
    evidence: torch.nn.init filled weights on the CPU for {time}.
    advice: >
      Build the model under `with torch.device("cuda"):`, or on the "meta" device if a checkpoint
      then replaces the weights.

  # firstcall reads no frames of the languages below. Each entry names the language's own profiler.
  - id: r-package
    when:
      phase: [compute, kernel]
      library: libR.so
      program: [R, rsession]
      innermost: &r-itself ["*/libR.so", "*/methods.so", "*/libtirpc*", "*/libz.*", "*/liblzma*", "*/libpcre*"]
      last_opened: "*/libs/*.so"
    unless:
      last_opened: [methods, utils, stats, graphics, grDevices, tools]
    owner: "{last_opened}"
    summary: R code, from the loading of the package {last_opened} on
    evidence: >
      R code ran for {time} once the package {last_opened} had begun to load. That is the package's
      set-up, and whatever the script did next.
    advice: "`system.time(library({last_opened}))` times the package alone, and `Rprof()` the rest."

  - id: r-code
    when: {phase: [compute, kernel], library: libR.so, program: [R, rsession], innermost: *r-itself}
    owner: R code
    summary: R code
    evidence: R code ran for {time}.
    advice: "`Rprof()` shows which functions."

  - id: java-code
    when: {phase: [compute, kernel], library: libjvm.so, program: "java*"}
    # Any library but the runtime's own. A `*` matches slashes too, so the folders lib and lib64 are ruled out.
    unless: {innermost: &other-library "*/lib[!j/6]*.so*"}
    owner: Java code
    summary: Java code
    evidence: Java code and the JVM ran for {time}.
    advice: "`java -XX:StartFlightRecording=filename=start.jfr` shows which methods."

  - id: julia-code
    when: {phase: [compute, kernel], program: "julia*"}
    unless: {innermost: *other-library}
    owner: Julia code
    summary: Julia code
    evidence: Julia code ran for {time}.
    advice: The `Profile` module shows which functions, and `@time_imports` which packages.

  - id: octave-code
    when: {phase: [compute, kernel], innermost: "*/liboctinterp*"}
    owner: Octave code
    summary: Octave code
    evidence: Octave code ran for {time}.
    advice: "`profile on` and `profshow` show which functions."

advice:
  # Lmod's manual. `module restore` is not advised: it evaluates every module file again.
  - when: {finding: slow-wrapper, kind: modules}
    advice: >
      Load only the modules that the job needs, since each brings in those that it depends on. For the
      site: fewer nested loads, and a current Lmod with its spider cache.
  - when: {finding: slow-wrapper, kind: modules}
    unless: {runs: 1}
    advice: Each of the {runs} module commands starts {program} again, so join what can be joined.

  # Conda's manual, "Managing environments"
  - when: {finding: slow-wrapper, kind: conda}
    advice: >
      Leave out 'conda activate', and start the environment's own program directly. Name it by its
      path, {conda_program}. That gives up PATH and the other variables that activation sets, so set
      those that it needs in the script.

  # PyTorch's manual, "torchrun (Elastic Launch)"
  - when: {finding: slow-wrapper, owner: torchrun}
    advice: >
      torchrun imports PyTorch itself before it starts a rank, so that is paid twice. Start the ranks
      with plain python, srun or mpirun, and give each RANK, LOCAL_RANK, WORLD_SIZE, LOCAL_WORLD_SIZE,
      MASTER_ADDR and MASTER_PORT. That gives up torchrun's restarts, and its limit of one OpenMP thread
      for each of several ranks.
  - when: {finding: slow-wrapper, kind: launcher}
    unless: {owner: torchrun}
    advice: If {owner} is this slow with a trivial program such as hostname, it is a matter for the site.

  - when: {finding: slow-wrapper, kind: container}
    advice: >
      Pull or build the image before the job, keep it as one file on fast storage, and enter the
      container once for all of the job's commands.
  - when: {finding: slow-wrapper, kind: compiler}
    advice: Build once before the job, and have the script run what was built.
  - when: {finding: [slow-wrapper, child-process], owner: sleep}
    advice: Remove the sleep, or wait for the thing itself, such as a file or a port.

  # Conda's manual, "Managing environments", on the scripts in activate.d
  - when: {finding: slow-wrapper, script: "*/activate.d/*"}
    replace: yes
    advice: >
      A package of the environment runs that script at every 'conda activate'. Remove the package if the
      job does not need it. Or move the script out of activate.d, and set in the job script those of its
      variables that the program needs.
  # Bash's manual, "Bash Startup Files"
  - when:
      finding: slow-wrapper
      script: ["*/.bashrc", "*/.bash_profile", "*/.bash_login", "*/.profile", /etc/profile, /etc/bashrc]
    replace: yes
    advice: >
      Every login shell runs that, in every job. If jobs do not need it, put it inside
      'if [[ $- == *i* ]]; then ...; fi', so that only interactive shells run it.

  # Whoever installed a package cannot change how its libraries start, plan or compile.
  - when:
      - finding: [slow-constructor, library-handle, runtime-compile]
        library_at_fault: ["*/site-packages/*", "*/dist-packages/*", "*/libtorch*"]
      - finding: runtime-compile
        library_at_fault: "*/libcudnn*"
    replace: yes
    who: user
    saves_nothing: yes
    advice: "None: only the makers of {owner} can change that."

  # Python's manual, "multiprocessing"; PyTorch's, "DataLoader"
  - when:
      finding: [python-import, child-process, blocked, slow-read, host-compute]
      argument: --multiprocessing-fork
      parents_package: "*"
    replace: yes
    who: user
    advice: >
      Each spawned worker imports {parents_package} again, as its parent did. Start workers by the
      "forkserver" method, after `multiprocessing.set_forkserver_preload(["{parents_package}"])`, which
      imports it once for all of them. Keep them too, as a DataLoader does with `persistent_workers=True`.
