import { Deck, type DeckProps, type OrthographicView } from '@deck.gl/core';

/** Frames follow each other for this long after the last input or draw. */
const ACTIVE_MS = 200;
/** While idle, a slow poll still draws what deck.gl has loaded asynchronously. */
const IDLE_FRAME_MS = 500;
const POINTER_EVENTS = ['pointerdown', 'pointermove', 'pointerup', 'pointerleave', 'wheel'];

/** A `Deck` that stops asking for animation frames while nothing changes: each costs CPU time. */
export class IdleDeck extends Deck<OrthographicView> {
  #activeUntil = 0;
  #frameId = 0;
  #idleFrame?: { readonly timer: ReturnType<typeof setTimeout>; readonly request: () => void };

  constructor(props: DeckProps<OrthographicView> & { canvas: HTMLCanvasElement }) {
    super(props);
    for (const type of POINTER_EVENTS)
      props.canvas.addEventListener(type, () => this.wake(), { passive: true });
    const requestFrame = (callback: FrameRequestCallback) => {
      const request = () => {
        this.#cancelFrame();
        this.#frameId = requestAnimationFrame(callback);
      };
      if (performance.now() < this.#activeUntil) request();
      else this.#idleFrame = { timer: setTimeout(request, IDLE_FRAME_MS), request };
      return 0;
    };
    this.animationLoop?.setProps({
      animationFrameProvider: {
        requestAnimationFrame: requestFrame,
        cancelAnimationFrame: () => this.#cancelFrame(),
      },
    });
  }

  /** Makes the next frame come at once. */
  wake(): void {
    this.#activeUntil = performance.now() + ACTIVE_MS;
    this.#idleFrame?.request();
  }

  #cancelFrame(): void {
    clearTimeout(this.#idleFrame?.timer);
    this.#idleFrame = undefined;
    cancelAnimationFrame(this.#frameId);
  }
}
