"""The names that JavaScript code commonly reads without declaring them.

Globals that are more often a slip than meant, such as `name`, `event` and `length`, are left out.
"""

_OF_LANGUAGE = """
    arguments Array ArrayBuffer Atomics BigInt Boolean DataView Date decodeURI decodeURIComponent encodeURI
    encodeURIComponent Error eval Float32Array Float64Array Function globalThis Infinity Int8Array Int16Array Int32Array
    Intl isFinite isNaN JSON Map Math NaN Number Object parseFloat parseInt Promise Proxy RangeError Reflect RegExp Set
    String Symbol SyntaxError TypeError Uint8Array Uint8ClampedArray Uint16Array Uint32Array undefined WeakMap WeakSet
"""
_OF_HOSTS = """
    __dirname __filename browser Buffer chrome clearInterval clearTimeout console crypto customElements define Deno
    document exports fetch global history indexedDB localStorage location module navigator performance process require
    requestAnimationFrame screen self sessionStorage setImmediate setInterval setTimeout URL window
"""
_OF_LIBRARIES = "$ _ assert chai cy describe expect it jasmine jest jQuery QUnit sinon test vi"

BUILTINS = frozenset([*_OF_LANGUAGE.split(), *_OF_HOSTS.split(), *_OF_LIBRARIES.split()])
