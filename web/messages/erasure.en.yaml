event.kind.erasure: Erasure
