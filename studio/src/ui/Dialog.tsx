import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Modal } from "radix-ui";
import { type ReactNode, useState } from "react";

import { Button, type ButtonProps, IconButton } from "./Button";
import { ErrorNotice } from "./States";

interface DialogProps {
  title: string;
  description?: ReactNode;
  onClose: () => void;
  wide?: boolean;
  /** Makes it a form, with Cancel and this button. */
  submit?: { label: string; onSubmit: () => void; busy?: boolean; disabled?: boolean; danger?: boolean };
  error?: unknown;
  footer?: ReactNode;
  children?: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, description, onClose, wide, submit, error, footer, children }: DialogProps) {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  return (
    <Modal.Root open onOpenChange={onClose}>
      <Modal.Portal>
        <Modal.Overlay className="overlay" />
        <Modal.Content
          className={clsx("dialog", { wide })}
          onCloseAutoFocus={() => opener?.focus()}
          // A stray click shouldn't throw away what was typed.
          onInteractOutside={(event) => submit && event.preventDefault()}
          {...(description ? {} : { "aria-describedby": undefined })}
        >
          <form
            onSubmit={(event) => {
              event.preventDefault();
              event.stopPropagation();
              if (!submit?.busy) submit?.onSubmit();
            }}
          >
            <div className="dialog-head">
              <Modal.Title>{title}</Modal.Title>
              {description && <Modal.Description className="muted">{description}</Modal.Description>}
            </div>
            <div className="dialog-body stack">
              {children}
              <ErrorNotice error={error} />
            </div>
            {(submit || footer) && (
              <div className="dialog-foot">
                {footer}
                {submit && (
                  <>
                    <Button onClick={onClose}>Cancel</Button>
                    <Button
                      type="submit"
                      variant={submit.danger ? "danger" : "primary"}
                      busy={submit.busy}
                      disabled={submit.disabled}
                    >
                      {submit.label}
                    </Button>
                  </>
                )}
              </div>
            )}
          </form>
          <IconButton className="dialog-close" label="Close" icon={X} onClick={onClose} />
        </Modal.Content>
      </Modal.Portal>
    </Modal.Root>
  );
}

interface ConfirmProps extends ButtonProps {
  question: string;
  consequence: ReactNode;
  /** The verb on the button that goes ahead. */
  action: string;
  /** Usually `mutateAsync`, whose failure is announced by a toast. */
  onConfirm: () => Promise<unknown>;
}

/** A button that asks before it does something hard to undo. */
export function ConfirmButton({ question, consequence, action, onConfirm, ...button }: ConfirmProps) {
  const [state, setState] = useState<"closed" | "asking" | "busy">("closed");
  const close = () => setState("closed");
  function onSubmit() {
    setState("busy");
    onConfirm().then(close, close);
  }
  return (
    <>
      <Button {...button} onClick={() => setState("asking")} />
      {state !== "closed" && (
        <Dialog
          title={question}
          description={consequence}
          onClose={close}
          submit={{ label: action, onSubmit, busy: state === "busy", danger: true }}
        />
      )}
    </>
  );
}
