# shellcheck shell=bash
# Building for other platforms, and running what was built. Source it from the project's root.

source tests/support/install.sh

# The platforms have VS Code's names.
target_of() {
  case $1 in
    linux-x64) echo x86_64-unknown-linux-gnu ;;
    linux-arm64) echo aarch64-unknown-linux-gnu ;;
    darwin-x64) echo x86_64-apple-darwin ;;
    darwin-arm64) echo aarch64-apple-darwin ;;
    win32-x64) echo x86_64-pc-windows-gnu ;;
    *) fail "unknown platform $1" ;;
  esac
}

set_for_target() {
  export "CARGO_TARGET_$(tr 'a-z-' 'A-Z_' <<<"$1")_$2=$3"
}

# Gets a target's standard library, to `check` or to `build` with. One that the toolchain lacks is compiled, once.
install_std() {
  local target=$1 purpose=$2 version
  [[ -d $(rustc --print target-libdir --target "$target") ]] && return
  version=$(rustc --version | cut -d ' ' -f 2)
  [[ -d $cache/rust-$version/build/lib/rustlib/$target/lib ]] && purpose=build
  local sysroot=$cache/rust-$version/$purpose
  local libraries=$sysroot/lib/rustlib/$target/lib
  [[ -d $libraries ]] || compile_std "$target" "$purpose" "$version" "$libraries"
  set_for_target "$target" RUSTFLAGS "--sysroot=$sysroot"
}

compile_std() (
  target=$1 purpose=$2 version=$3 libraries=$4
  source=lib/rustlib/src/rust/library
  install_from_conda_forge "rust-$version/source" "$source" --no-deps "rust-src=$version"
  source=$cache/rust-$version/source/$source work=$cache/rust-$version/work-$purpose-$target
  echo "Compiling the standard library for $target"
  export RUSTC_BOOTSTRAP=1 CARGO_INCREMENTAL=0
  # Nothing uses the shared library, for which we may have no linker.
  sed -i.original 's/^crate-type = .*/crate-type = ["rlib"]/' "$source/std/Cargo.toml"
  RUSTFLAGS="-Zforce-unstable-if-unmarked --cap-lints=allow" cargo "$purpose" --quiet --locked --release \
    --manifest-path "$source/sysroot/Cargo.toml" --features backtrace,panic-unwind --target "$target" --target-dir "$work"
  mkdir -p "$work/lib" "${libraries%/*}"
  cp "$work/$target/release/deps/"*."$([[ $purpose == check ]] && echo rmeta || echo rlib)" "$work/lib"
  if [[ $purpose == build && $target == *-windows-gnu ]]; then
    for object in rsbegin rsend; do
      rustc --target "$target" --emit=obj --cap-lints=allow -o "$work/lib/$object.o" "$source/rtstartup/$object.rs"
    done
  fi
  mv "$work/lib" "$libraries"
  rm -r "$work"
)

# Sets `emulator` to the words that run a platform's program on Linux x64. For Windows it also brings MinGW, which any
# build needs.
install_emulator() {
  case $1 in
    linux-arm64)
      install_from_debian qemu-aarch64:qemu-user /usr/aarch64-linux-gnu/lib/libc.so.6:libc6-arm64-cross \
        /usr/aarch64-linux-gnu/lib/libgcc_s.so.1:libgcc-s1-arm64-cross
      emulator=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
      ;;
    win32-x64)
      install_from_debian wine:wine /usr/lib/wine/wine64:wine64 x86_64-w64-mingw32-gcc:gcc-mingw-w64-x86-64-win32
      export WINEPREFIX=$cache/wine WINEARCH=win64 WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
      export LC_ALL=C.UTF-8
      local random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
      [[ -e $random ]] || { mkdir -p "$cache" && wine wineboot --init >/dev/null 2>&1 && wine winecfg -v win10; }
      [[ -e $random ]] || x86_64-w64-mingw32-gcc -shared -o "$random" tests/platforms/bcryptprimitives.c
      emulator=(wine)
      ;;
    *) emulator=() ;;
  esac
}
