import { Button, Notification } from '@mantine/core';
import classes from './Notices.module.css';
import { app, useTasks } from '../app';

const COLOURS = { info: 'accent', warning: 'yellow', error: 'red' };

export function Notices() {
  const notices = useTasks((state) => state.notices);
  return (
    <div className={classes.notices}>
      {notices.map(({ id, level, title, message, action }) => (
        <Notification
          key={id}
          role={level === 'error' ? 'alert' : 'status'}
          classNames={classes}
          color={COLOURS[level]}
          title={title}
          withBorder
          closeButtonProps={{ 'aria-label': 'Dismiss' }}
          onClose={() => app.dismissNotice(id)}
        >
          {message}
          {action && (
            <Button
              display="block"
              mt={6}
              size="compact-xs"
              onClick={() => {
                app.dismissNotice(id);
                action.run();
              }}
            >
              {action.label}
            </Button>
          )}
        </Notification>
      ))}
    </div>
  );
}
